//! A reversal as the text of a file.

use forewarn_base::{Dialect, Execution};

use super::Reversal;

const HEADINGS: [&str; 3] = ["Data lost:", "No reverse:", "Caution:"];

impl Reversal {
    /// Whether a line is one of `notes`.
    pub fn is_note(line: &str) -> bool {
        HEADINGS.iter().any(|it| line.starts_with(it))
    }

    /// The notes, each under its heading.
    pub fn notes(&self) -> Vec<String> {
        let lists = HEADINGS.into_iter().zip([&self.lost, &self.irreversible, &self.cautions]);
        let notes = lists.into_iter().flat_map(|(heading, notes)| {
            notes.iter().map(move |it| format!("{heading} {}.", it.replace(char::is_control, " ")))
        });
        notes.collect()
    }

    /// The notes as comments, and then the statements, marked so that the tool finds their ends.
    pub fn script(&self, dialect: Option<Dialect>, execution: Execution) -> String {
        let needs_delimiter = dialect.is_some_and(Dialect::is_mysql_family)
            && !execution.sent_whole
            && execution.separator.is_none();
        let marked = |statement: &String| match execution.cuts_lines_outside {
            _ if statement.matches(';').count() < 2 => statement.clone(),
            Some([open, close]) => format!("{open}\n{statement}\n{close}"),
            None if needs_delimiter && has_inner_statements(statement, dialect) => {
                format!("DELIMITER ;;\n{statement};\nDELIMITER ;")
            }
            None => statement.clone(),
        };
        let between = execution.separator.map_or("\n".to_owned(), |it| format!("\n{it}\n"));
        let statements = self.statements.iter().map(marked).collect::<Vec<_>>().join(&between);
        let comments = self.notes().iter().map(|it| format!("-- {it}")).collect::<Vec<_>>();
        let parts = [comments.join("\n"), statements].into_iter().filter(|it| !it.is_empty());
        parts.map(|it| it + "\n").collect::<Vec<_>>().join("\n")
    }
}

fn has_inner_statements(statement: &str, dialect: Option<Dialect>) -> bool {
    forewarn_sql::lex(statement, dialect).filter(|it| it.is(";")).count() > 1
}
