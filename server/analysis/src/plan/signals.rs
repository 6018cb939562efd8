//! What may tell that a file will change, and how much each sign weighs.

/// A table of signals, with a weight for each of the three levels of knowledge.
macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident $weights:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $name,)*
        }

        impl Signal {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
            const WEIGHTS: &[[f32; 3]] = &[$($weights,)*];
        }
    };
}

// With the text alone, with the code index, and with history too. `tests/bench/fit_ranking.py`
// fits them, but for `Column`: the benchmark replays no schema.
signals! {
    /// BM25 of its text.
    Words [2.5, 2.2, 1.9],
    /// Words that follow each other in both.
    Pairs [1.5, 1.5, 1.4],
    /// Words that stand close together in it.
    Passage [1.9, 1.8, 1.5],
    /// How much of the requirement its name has.
    Name [1.2, 1.1, 1.3],
    /// How much of its name the requirement has.
    WholeName [0.6, 0.4, 0.2],
    Folder [1.9, 1.8, 1.6],
    NamedFile [4.5, 4.4, 4.5],
    /// It has a name that the requirement spells as code.
    Mention [2.1, 1.6, 1.5],
    /// It defines such a name, or one whose words the requirement has in their order.
    Definition [0.0, 1.7, 1.5],
    /// It defines a name that is made of the requirement's words.
    LikeDefinition [0.0, 1.5, 1.1],
    Route [0.0, 3.4, 3.4],
    /// It uses a column that the requirement names, or models such a table.
    Column [0.0, 2.5, 2.5],
    /// It imports a file that matches well.
    Importer [0.0, 1.1, 0.5],
    Imported [0.0, 0.6, 0.1],
    /// It is named as such a file is, as a test is after its subject.
    Namesake [1.0, 1.0, 0.6],
    CoChange [0.0, 0.0, 1.2],
    LikeCommits [0.0, 0.0, 1.4],
    /// The words of all the commits that changed it.
    PastWords [0.0, 0.0, 0.3],
    Often [0.0, 0.0, 0.3],
    Lately [0.0, 0.0, 1.1],
    Size [4.5, 4.1, 1.6],
    IsAsset [-1.5, -1.1, -1.0],
    IsTest [-1.0, -0.8, -0.5],
    IsMigration [-2.9, -2.8, -2.8],
    IsDocs [-2.3, -1.9, -1.9],
    IsManifest [-0.4, -0.1, -1.1],
    IsConfig [-1.1, -0.8, -0.8],
    IsData [-2.1, -1.9, -1.5],
    IsGenerated [-3.5, -3.3, -3.4],
    /// The requirement is about its kind of file, such as tests or dependencies.
    AskedKind [1.6, 1.6, 1.4],
}

/// What the ranking had to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    Text,
    Code,
    History,
}

/// Each is from 0 to about 1.
#[derive(Clone, Debug)]
pub struct Signals(pub [f32; Signal::ALL.len()]);

impl Default for Signals {
    fn default() -> Self {
        Self([0.0; Signal::ALL.len()])
    }
}

impl Signals {
    pub(super) fn score(&self, knowledge: Knowledge) -> f32 {
        self.0.iter().zip(Signal::WEIGHTS).map(|(it, of)| it * of[knowledge as usize]).sum()
    }
}

impl std::ops::Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl std::ops::IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}
