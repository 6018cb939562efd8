//! Our fourteen categories. Their roadmaps are short, and name only the bundled skills.

use super::{Category, FALLBACK, Keyword, Roadmap, Step, StepKind};

/// Keywords are set apart by commas, and those joined by `|` count once between them.
struct Sketch {
    id: &'static str,
    label: &'static str,
    /// Each names the work itself.
    strong: &'static str,
    /// Each names something that the work is about.
    fair: &'static str,
    /// It takes two of these.
    weak: &'static str,
    /// Phrases in which a keyword means something else.
    against: &'static str,
    roadmap: &'static str,
    steps: &'static [Move],
}

/// The id, the kind, whether it is optional, and the label. A skill step's id is its skill.
type Move = (&'static str, StepKind, bool, &'static str);

const PLAN: Move = ("plan", StepKind::Skill, false, "Settle the approach");
const MAY_PLAN: Move = ("plan", StepKind::Skill, true, PLAN.3);
const CLARIFY: Move = ("clarify", StepKind::Skill, true, "Ask what is open");
const TASK: Move = ("task", StepKind::Skill, true, "Open a ledger of steps");
const ANALYSE: Move = ("analyse", StepKind::Skill, false, "Read the code concerned");
const MAY_ANALYSE: Move = ("analyse", StepKind::Skill, true, ANALYSE.3);
const IMPLEMENT: Move = ("implement", StepKind::Skill, false, "Work in small, verified slices");
const CONVERGE: Move = ("converge", StepKind::Skill, true, "Compare the result with the criteria");
const EDIT: Move = ("edit", StepKind::Edit, false, "Make the change");
const TEST: Move = ("verify", StepKind::Verify, false, "Run the tests");

/// In the order that breaks a tie: what is asked for, then what it is about, and any code last.
const SKETCHES: [Sketch; 14] = [
    Sketch {
        id: "review",
        label: "Reviewing a change",
        strong: "review|critique|look over|second opinion|sanity check|double check|double-check, code review",
        fair: "pull request|pr|merge request|diff, feedback|nitpick|what do you think, before i merge|before merging|ready to merge",
        weak: "my changes|branch|commit, approve|lgtm",
        against: "product review|customer review|user review|review form|review page|reviews table",
        roadmap: "review",
        steps: &[
            ANALYSE,
            ("review", StepKind::Advisory, false, "Run `forewarn review`"),
            ("pair", StepKind::Skill, true, "Go through the findings one at a time"),
        ],
    },
    Sketch {
        id: "audit",
        label: "Security and compliance",
        strong: "audit, vulnerability|vulnerable|cve|owasp|pentest|threat model, compliance|compliant|gdpr|hipaa|soc 2|soc2|pci",
        fair: "security|insecure, injection|xss|csrf|ssrf, secret|credential, license|licence, authorization|authorisation|access control",
        weak: "scan, leak|exposed|hardcoded, dependency, permission",
        against: "audit log|audit trail|audit table, dependency injection, row level security|row-level security",
        roadmap: "audit",
        steps: &[
            ANALYSE,
            ("scan", StepKind::Advisory, false, "Run a security scanner"),
            ("audit", StepKind::Skill, false, "Report each check with its proof"),
        ],
    },
    Sketch {
        id: "planning",
        label: "Planning",
        strong: "plan|roadmap, break down|break this down|break it down|outline the steps, estimate|prioritize|prioritise",
        fair: "milestone|sprint|backlog|epic, architecture|rfc|proposal|a spec|specification, strategy|approach, brainstorm",
        weak: "step|phase, scope, task|ticket, requirement",
        against: "query plan|execution plan|terraform plan|pricing plan|subscription plan|free plan",
        roadmap: "planning",
        steps: &[PLAN, CLARIFY, TASK],
    },
    Sketch {
        id: "debug",
        label: "Finding and fixing a fault",
        strong: "debug|troubleshoot|diagnose|root cause, bug|regression, crash|panic|segfault|traceback|stack trace, doesn't work|does not work|not working|isn't working|stopped working|broken|does nothing|nothing happens, typeerror|valueerror|keyerror|attributeerror|referenceerror|nullpointerexception",
        fair: "fix, error|exception, fail|failure, hang|freeze|deadlock|timeout|leak, wrong|incorrect|unexpected, throw, why is|why does|why are|why do|what's going on|what is going on, oom|out of memory|race condition|off by|stuck",
        weak: "why, undefined|null|nan, 500|502|503|404, reproduce, cannot|can't|unable|won't, keeps|still|since, returns, twice|sometimes|randomly",
        against: "error handling|error message, typo, regression test|linear regression|logistic regression",
        roadmap: "bugfix",
        steps: &[
            ("reproduce", StepKind::Advisory, false, "Reproduce the fault"),
            ANALYSE,
            EDIT,
            TEST,
        ],
    },
    Sketch {
        id: "test",
        label: "Writing tests",
        strong: "test, coverage, tdd, flaky",
        fair: "unit test|integration test|e2e|end-to-end, pytest|jest|vitest|rspec|junit|mocha, mock|stub|fixture, assertion|assert",
        weak: "edge case, snapshot, suite|spec",
        against: "a/b test",
        roadmap: "testing",
        steps: &[MAY_ANALYSE, IMPLEMENT, TEST],
    },
    Sketch {
        id: "docs-writing",
        label: "Documentation and other writing",
        strong: "readme|changelog|release notes, documentation|docs|document the|document this|document how, docstring|jsdoc|javadoc|doc comment, blog post|article|tutorial|announcement, proofread|reword|rephrase",
        fair: "guide|manual|faq, typo|grammar|wording|spelling, paragraph|tone, translate",
        weak: "write|draft|rewrite, markdown, comment",
        against: "",
        roadmap: "writing",
        steps: &[MAY_ANALYSE, EDIT, ("examples", StepKind::Advisory, true, "Run the examples")],
    },
    Sketch {
        id: "research",
        label: "Finding out",
        strong: "research, compare|comparison|pros and cons|trade-off|tradeoff|difference between, explain|walk me through",
        fair: "how does|how do|what is|what are|where is|where do, alternative|versus|vs, investigate|explore|find out|look into|look up, best practice|best way|recommend|evaluate, is there a|which library|should we use|should i use",
        weak: "understand|overview, option, summarize|summarise",
        against: "explain analyze",
        roadmap: "research",
        steps: &[MAY_ANALYSE, ("sources", StepKind::Advisory, false, "Give each claim its source")],
    },
    Sketch {
        id: "browser",
        label: "Driving a browser",
        strong: "playwright|puppeteer|selenium|headless, screenshot, scrape|crawl",
        fair: "browser|chrome|firefox|devtools, in chrome|in firefox|in the browser, load the page|open the page, navigate to|go to|visit|browse, localhost, fill in|fill out",
        weak: "click, open, website|site|url, log in|sign in",
        against: "",
        roadmap: "browse",
        steps: &[("observe", StepKind::Advisory, false, "Report what the page showed")],
    },
    Sketch {
        id: "database-supabase",
        label: "Schemas and migrations",
        strong: "migration, supabase|rls|row level security|row-level security, foreign key|primary key|alter table|unique constraint",
        fair: "database|db, postgres|postgresql|mysql|mariadb|sqlite, schema, column, sql, prisma|alembic|drizzle|flyway|knex|dbmate",
        weak: "table, index, query, constraint|nullable|not null, drop|backfill, trigger",
        against: "json schema|graphql schema|zod schema, csv|dataframe|spreadsheet",
        roadmap: "schema",
        steps: &[
            MAY_ANALYSE,
            ("safe-migrations", StepKind::Skill, false, "Write the migration safely"),
            EDIT,
            ("verify", StepKind::Verify, false, "Run `forewarn check` and the tests"),
        ],
    },
    Sketch {
        id: "design-ui",
        label: "Look and layout",
        strong: "css|tailwind|scss, redesign|restyle|figma|mockup|wireframe, ui|ux, dark mode|responsive",
        fair: "layout, font|typography, color|colour|palette|theme|contrast, spacing|padding|margin|align, animation|hover, landing page|hero|navbar|sidebar, accessibility|a11y, look and feel|looks dated|looks ugly|prettier|more modern, shadow|gradient",
        weak: "design, style, button|modal|card|icon, page|screen, mobile, center|centre|vertically|horizontally",
        against: "",
        roadmap: "design",
        steps: &[MAY_PLAN, IMPLEMENT, ("look", StepKind::Advisory, false, "Look at the result")],
    },
    Sketch {
        id: "devops",
        label: "Building, deploying and running",
        strong: "deploy|deployment, docker|dockerfile|kubernetes|k8s|helm, terraform|ansible|pulumi, ci|github actions|gitlab ci|jenkins",
        fair: "nginx|load balancer|reverse proxy, aws|gcp|azure|vercel, prometheus|grafana|monitoring, infrastructure|infra|cluster, tls|ssl|dns|certificate, systemd|cron, latency|uptime|on-call",
        weak: "pipeline|workflow, staging|production, container|image, release, server, alert",
        against: "",
        roadmap: "devops",
        steps: &[PLAN, EDIT, ("verify", StepKind::Verify, false, "Validate it, or do a dry run")],
    },
    Sketch {
        id: "data",
        label: "Working with data",
        strong: "csv|parquet|excel|xlsx|spreadsheet, pandas|dataframe|polars|numpy, dataset, etl|dbt|airflow|spark",
        fair: "plot|chart|histogram|visualize|visualise, statistics|median|correlation|outlier, notebook|jupyter, analytics|cohort, aggregate|deduplicate|dedupe",
        weak: "data, clean, analyze|analyse, export|import, row, train, classifier|regression|forecast",
        against: "",
        roadmap: "data",
        steps: &[ANALYSE, EDIT, ("verify", StepKind::Verify, false, "Check the output")],
    },
    Sketch {
        id: "code",
        label: "Writing code",
        strong: "implement|refactor",
        fair: "add|create|build|rename|extract|replace|remove|convert|hook up|wire up|integrate, should be able to, feature|endpoint|function|method|class|module",
        weak: "api|handler|service|component, write|make|change|update, code|script, support, we need|i need|i want, configurable|pagination|validation|webhook|cache",
        against: "",
        roadmap: "feature",
        steps: &[PLAN, CLARIFY, TASK, MAY_ANALYSE, IMPLEMENT, TEST, CONVERGE],
    },
    Sketch {
        id: FALLBACK,
        label: "Anything else",
        strong: "",
        fair: "",
        weak: "",
        against: "",
        roadmap: FALLBACK,
        steps: &[],
    },
];

pub(super) fn categories() -> Vec<Category> {
    let priorities = (0..14).rev().map(|it| f64::from(it * 5));
    SKETCHES.iter().zip(priorities).map(|(sketch, priority)| sketch.category(priority)).collect()
}

impl Sketch {
    fn category(&self, priority: f64) -> Category {
        let weighted = [(self.strong, 2.0), (self.fair, 1.0), (self.weak, 0.5)];
        let step = |&(id, kind, is_optional, label): &Move| {
            let skills = (kind == StepKind::Skill).then(|| id.to_owned());
            Step::new(id, label, kind, skills.into_iter().collect(), is_optional)
        };
        let steps: Vec<Step> = self.steps.iter().map(step).collect();
        Category {
            id: self.id.into(),
            label: self.label.into(),
            priority,
            keywords: weighted.into_iter().flat_map(|it| keywords(it.0, it.1)).collect(),
            negative_keywords: keywords(self.against, 2.0).collect(),
            roadmap: (!steps.is_empty()).then(|| Roadmap { id: self.roadmap.into(), steps }),
            is_literal: false,
        }
    }
}

fn keywords(list: &str, weight: f64) -> impl Iterator<Item = Keyword> {
    list.split_terminator(',').map(move |it| Keyword { term: it.trim().into(), weight })
}
