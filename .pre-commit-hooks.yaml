- id: forewarn
  name: forewarn
  description: Reports what the migrations in a commit will break. Needs forewarn on PATH.
  entry: forewarn check --among
  language: system
  # SQL, and the languages and side files of the migration tools
  files: (?i)\.(\w*sql|ddl|py|rb|[cm]?[jt]s|go|java|sum)$
  # One call with all the files, since each call replays the whole history
  require_serial: true
  # Warnings do not fail the hook, and would otherwise never be seen
  verbose: true
