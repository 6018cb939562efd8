//! Migrations that are written in code, as the SQL that their tool would send. Internal to Forewarn.
