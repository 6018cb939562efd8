use super::*;
use crate::skills::bundled;

/// Each prompt whose best category is not its label, and how many prompts there are.
fn misses(cases: &str) -> (Vec<String>, usize) {
    let files = snapshot(&[]);
    let policy = policy(&files, None);
    let (mut label, mut misses, mut all) = ("", Vec::new(), 0);
    for line in cases.lines().filter(|it| !it.is_empty() && !it.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[') {
            label = name.trim_end_matches(']');
            continue;
        }
        let found = policy.classify(line);
        if found.first().map_or(FALLBACK, String::as_str) != label {
            misses.push(format!("{label}: {line} -> {found:?}"));
        }
        all += 1;
    }
    (misses, all)
}

#[test]
fn most_prompts_get_their_category() {
    let (misses, all) = misses(include_str!("prompts.txt"));
    assert_eq!((misses.len(), all), (3, 112), "{}", misses.join("\n"));
}

#[test]
fn held_out_prompts_give_the_figures_in_the_docs() {
    let (misses, all) = misses(include_str!("held_out_prompts.txt"));
    let unplaced = misses.iter().filter(|it| it.ends_with("-> []")).count();
    assert_eq!((misses.len(), unplaced, all), (24, 18, 56), "{}", misses.join("\n"));
}

#[test]
fn keywords_are_whole_words_in_any_case_form_or_accent() {
    let files = snapshot(&[]);
    let policy = policy(&files, None);
    for prompt in ["MIGRATIONS", "a migration.", "(migratión)", "写一个migration吧"] {
        assert_eq!(policy.classify(prompt), ["database-supabase"], "{prompt}");
    }
    assert_eq!(policy.classify("we were debugging"), ["debug"]);
    assert_eq!(policy.classify("two vulnerabilities"), ["audit"]);
    for prompt in ["", "immigration", "the latest planet", "a contest of guidance"] {
        assert_eq!(policy.classify(prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn a_long_prompt_is_read_at_its_ends() {
    let files = snapshot(&[]);
    let filler = "é ".repeat(20_000);
    let prompt = format!("{filler} docker {filler} now write the changelog");
    assert_eq!(policy(&files, None).classify(&prompt), ["docs-writing"]);
}

#[test]
fn there_are_fourteen_and_their_roadmaps_name_bundled_skills() {
    let files = snapshot(&[]);
    let policy = policy(&files, None);
    let mut ids: Vec<&str> = policy.categories().iter().map(|it| it.id.as_str()).collect();
    ids.sort_unstable();
    let all = "audit browser code data database-supabase debug design-ui devops docs-writing \
               general planning research review test";
    assert_eq!(ids.join(" "), all);
    let steps = policy.categories().iter().flat_map(|it| &it.roadmap).flat_map(|it| &it.steps);
    for skill in steps.flat_map(|it| &it.skills) {
        assert!(bundled::named(skill).is_some(), "{skill}");
    }
}

#[test]
fn a_roadmap_is_advice_until_it_is_enforced() {
    let (files, path, met) = (snapshot(&[]), at("src/a.py"), names(&["code", "debug"]));
    let subject = Subject { categories: &met, ..edit(&path) };
    let bare = policy(&files, None);
    assert_eq!(bare.advice(&met), None);
    assert_eq!(bare.demands(&subject).objections, []);

    let advised = policy(&files, Some(Settings::default()));
    assert!(advised.advice(&met).unwrap().contains("does not require, the skills `plan` and"));
    let target = advised.demands(&subject);
    assert_eq!((target.roadmap.as_deref(), target.required), (Some("feature"), vec![]));

    let enforced = Settings { enforces_roadmaps: Some(true), ..Settings::default() };
    let enforced = policy(&files, Some(enforced));
    assert_eq!(enforced.demands(&subject).required, ["plan", "implement"]);
    let generated = at("dist/a.js");
    for free in [Subject { is_read: true, ..subject }, Subject { path: &generated, ..subject }] {
        assert_eq!(enforced.demands(&free).objections, []);
    }
}

#[test]
fn a_config_adds_categories_and_changes_only_what_it_states() {
    let word = |term: &str| vec![Keyword { term: term.into(), weight: 2.0 }];
    let step =
        |kind, skill, is_optional| Step::new(skill, skill, kind, names(&[skill]), is_optional);
    let steps = vec![
        step(StepKind::Skill, "money", false),
        step(StepKind::Skill, "clarify", true),
        step(StepKind::Verify, "converge", false),
    ];
    let change = |id: &str| CategoryChange { id: id.into(), ..CategoryChange::default() };
    let categories = vec![
        CategoryChange { keywords: Some(word("invoice")), steps: Some(steps), ..change("billing") },
        CategoryChange { extra_keywords: word("kaputt"), ..change("debug") },
        CategoryChange { steps: Some(Vec::new()), ..change("code") },
    ];
    let files = snapshot(&[]);
    let policy = policy(&files, Some(Settings { categories, ..Settings::default() }));
    assert_eq!(policy.classify("there is a bug in invoices"), ["billing", "debug"]);
    assert_eq!(policy.classify("alles kaputt"), ["debug"]);
    let roadmap = |id| policy.category(id).unwrap().roadmap.as_ref().map(Roadmap::blocking_skills);
    assert_eq!(roadmap("billing"), Some(vec!["money"]));
    assert_eq!(roadmap("debug"), Some(vec!["analyse"]));
    assert_eq!(roadmap("code"), None);
}
