//! The way back for triggers and policies.

use super::plan::{Phase, Plan};
use crate::catalog::{Attachment, Id, Relation};

impl Plan<'_> {
    pub(super) fn restore_attachments(&mut self) {
        let (was, now, comparison) = (self.was, self.now, self.comparison);
        let remade = self.remade.clone();
        let needs_remade =
            |it: &Attachment| it.definition.relations().any(|id| remade.contains(&id));
        let is_listed = |id: Id| comparison.relations.kept.iter().any(|it| it.1.id == id);
        let bystanders = now.relations().filter(|it| !remade.is_empty() && !is_listed(it.id));
        let bystanders = bystanders.filter_map(|it| Some((&**was.get(it.id)?, &**it)));
        for (old, new) in comparison.relations.kept.iter().copied().chain(bystanders) {
            let parts = comparison.parts(old, new);
            let is_altered = |a: &Attachment, b: &Attachment| {
                was.attachment_statements(old, a).len() != now.attachment_statements(new, b).len()
                    && a.name == b.name
            };
            let is_remade = remade.contains(&new.id);
            for (keyword, mut all) in [("TRIGGER", parts.triggers), ("POLICY", parts.policies)] {
                for (a, b) in all.kept {
                    let differs = was.spelling_of(&a.definition)
                        != comparison.aligned.spelling_of(&b.definition);
                    if is_remade || needs_remade(b) || (differs && a.at != b.at) || is_altered(a, b)
                    {
                        all.removed.push(a);
                        all.added.push(b);
                    } else if a.name != b.name {
                        let (on, [from, to]) =
                            (self.name(old), [b, a].map(|it| was.quote(&it.name)));
                        self.add(
                            Phase::Attachments,
                            format!("ALTER {keyword} {from} ON {on} RENAME TO {to}"),
                        );
                    }
                }
                for added in all.added.iter().filter(|_| !is_remade) {
                    let on = if was.is_postgres() {
                        format!(" ON {}", self.name(new))
                    } else {
                        String::new()
                    };
                    let sql = format!("DROP {keyword} IF EXISTS {}{on}", was.quote(&added.name));
                    self.add(Phase::DropAttachments, sql);
                }
                // In the order of their creation, on which the order of firing may depend.
                let attachments = old.triggers.iter().chain(&old.policies);
                let removed =
                    attachments.filter(|it| all.removed.iter().any(|a| std::ptr::eq(*a, *it)));
                removed.for_each(|it| self.attach(old, it));
            }
        }
        for table in &comparison.relations.removed {
            table.triggers.iter().chain(&table.policies).for_each(|it| self.attach(table, it));
        }
    }

    fn attach(&mut self, table: &Relation, attachment: &Attachment) {
        for sql in self.was.attachment_statements(table, attachment) {
            self.add(Phase::Attachments, sql);
        }
    }
}
