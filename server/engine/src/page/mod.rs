//! A report that is written once, and read as plain text or as Markdown.

mod links;

use std::path::PathBuf;

use forewarn_analysis::secrets::mask;
pub(crate) use links::Links;
use serde::Serialize;
use serde_json::{Value, json};

use crate::commands::ReportedFinding;
use crate::markdown;

/// Sentences may hold names in backticks, and no other markup.
pub(crate) struct Page {
    title: String,
    blocks: Vec<Block>,
    links: Links,
}

enum Block {
    Heading(String),
    Paragraph(String),
    /// Each item's later lines are set under its first.
    List(Vec<Vec<String>>),
    Code {
        language: &'static str,
        text: String,
    },
}

impl Page {
    /// A terminal does not show the title.
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new(), links: Links::default() }
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Heading(text.into()))
    }

    pub(crate) fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.add(Block::Paragraph(text.into()))
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = String>) -> &mut Self {
        self.nested_list(items.into_iter().map(|it| vec![it]))
    }

    pub(crate) fn nested_list(
        &mut self,
        items: impl IntoIterator<Item = Vec<String>>,
    ) -> &mut Self {
        self.add(Block::List(items.into_iter().collect()))
    }

    pub(crate) fn code(&mut self, language: &'static str, text: impl Into<String>) -> &mut Self {
        self.add(Block::Code { language, text: text.into() })
    }

    pub(crate) fn linked(self, links: Links) -> Self {
        Self { links, ..self }
    }

    /// With whatever looks like a secret masked.
    pub(crate) fn masked(mut self) -> Self {
        let hide = |text: &mut String| *text = mask(text).into_owned();
        hide(&mut self.title);
        for block in &mut self.blocks {
            match block {
                Block::List(items) => items.iter_mut().flatten().for_each(hide),
                Block::Heading(text) | Block::Paragraph(text) | Block::Code { text, .. } => {
                    hide(text)
                }
            }
        }
        self
    }

    fn add(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    fn text(&self) -> String {
        markdown::document(self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("{text}:"),
            Block::Paragraph(text) => text.clone(),
            Block::List(items) => list(items, "\n  ", &str::to_owned),
            Block::Code { text, .. } => text.trim_end().to_owned(),
        }))
    }

    pub(crate) fn markdown(&self) -> String {
        let prose = |text: &str| markdown::prose_with(text, &|name| self.links.name(name));
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("## {}", prose(text)),
            Block::Paragraph(text) => prose(text),
            Block::List(items) => list(items, "\n  - ", &prose),
            Block::Code { language, text } => markdown::block(language, text),
        });
        markdown::document(
            [format!("# {}", markdown::prose(&self.title))].into_iter().chain(blocks),
        )
    }
}

fn list(items: &[Vec<String>], joint: &str, spell: &dyn Fn(&str) -> String) -> String {
    let item = |lines: &Vec<String>| {
        format!("- {}", lines.iter().map(|it| spell(it)).collect::<Vec<String>>().join(joint))
    };
    items.iter().map(item).collect::<Vec<String>>().join("\n")
}

/// The result of a command that no front end needs to look into.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Rendered {
    data: Value,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub(crate) markdown: String,
    #[serde(skip)]
    pub(crate) exit_status: u8,
    /// The file that an editor should now open.
    #[serde(skip)]
    pub(crate) open: Option<PathBuf>,
    /// What was changed, in a plain sentence or two, for an editor that shows no report.
    #[serde(skip)]
    pub message: Option<String>,
    /// For the formats that list findings, with notes on what was not checked.
    #[serde(skip)]
    pub findings: (Vec<ReportedFinding>, Vec<String>),
}

impl Rendered {
    pub(crate) fn new(data: &impl Serialize, page: &Page) -> Self {
        let (text, markdown) = (page.text(), page.markdown());
        let (open, message, findings) = Default::default();
        Self { data: json!(data), text, markdown, exit_status: 0, open, message, findings }
    }

    pub(crate) fn with_findings(self, findings: Vec<ReportedFinding>, notes: Vec<String>) -> Self {
        Self { findings: (findings, notes), ..self }
    }

    /// A refusal exits with 1.
    pub(crate) fn refusing(self, is_refusal: bool) -> Self {
        Self { exit_status: u8::from(is_refusal), ..self }
    }
}
