//! The lists of fields in a model's `Meta`, and in forms, serializers, admins and views.

use tree_sitter::Node;

use crate::data::orm::python::Reader;
use crate::data::orm::python::syntax::{Call, Class, items, strings};
use crate::data::orm::reading::Walk;
use crate::data::orm::reading::{Holds, Trail, is_in};

const LISTS: &str = "autocomplete_fields date_hierarchy dump_only exclude fields filter_horizontal \
    filterset_fields get_latest_by index_together list_display list_display_links list_editable \
    list_filter list_select_related lookup_field order_with_respect_to ordering ordering_fields \
    raw_id_fields read_only_fields readonly_fields search_fields slug_field unique_together";

impl<'a> Reader<'a, '_> {
    /// What `self` is in a manager or query set that one model of this file has.
    pub(in crate::data::orm::python) fn managed_by(&self, class: &Class<'a>) -> Option<Trail> {
        let is_manager = class
            .bases
            .iter()
            .any(|it| it.text.ends_with("Manager") || it.text.ends_with("QuerySet"));
        self.managers.get(class.name.text).filter(|_| is_manager)
    }

    /// `own` is the class itself, if it is a model.
    pub(in crate::data::orm::python) fn django_settings(
        &mut self,
        class: &Class<'a>,
        own: Option<&Trail>,
    ) {
        let meta = class.meta(self.source);
        if let Some(meta) = &meta {
            let model = own.cloned().or_else(|| self.class_named(self.text(meta.get("model")?)));
            // A serializer's field of that name may have its value from elsewhere.
            let is_declared = |name: &str| {
                own.is_none()
                    && class.get(name).is_some_and(|it| {
                        let call = Call::of(self.source, it);
                        call.is_some_and(|it| {
                            it.keyword("source").is_some() || it.name.text.contains("Method")
                        })
                    })
            };
            let hidden = Vec::from_iter(
                class.settings.iter().map(|it| it.name.text).filter(|it| is_declared(it)),
            );
            model.iter().for_each(|it| self.listed(it, meta, &hidden));
        }
        if let Some(model) =
            self.shown_by(class).filter(|_| own.is_none() && class.name.text != "Meta")
        {
            self.listed(&model, class, &[]);
        }
    }

    /// The model of an admin or a view.
    fn shown_by(&self, class: &Class<'a>) -> Option<Trail> {
        let registered = class.decorators.iter().find(|it| it.name.text == "register");
        let named = class.get("model").or_else(|| registered?.arguments.first().copied());
        let queried = || Some(self.text(class.get("queryset")?).split_once(".objects")?.0);
        self.class_named(named.map(|it| self.text(it)).or_else(queried)?)
    }

    fn listed(&mut self, model: &Trail, class: &Class<'a>, hidden: &[&str]) {
        let (source, rows) = (self.source, model.holding(Holds::Rows));
        let mut lists: Vec<Node<'a>> = Vec::new();
        for (name, value) in class.settings.iter().filter_map(|it| Some((it.name.text, it.value?)))
        {
            if is_in(name, LISTS) {
                lists.push(value);
            } else if is_in(name, "indexes constraints") {
                for call in items(value).into_iter().filter_map(|it| Call::of(source, it)) {
                    lists.extend(["fields", "include"].iter().filter_map(|it| call.keyword(it)));
                    let outer = self.subject.replace(rows.clone());
                    let expressions = call.keywords.iter().map(|it| it.1).chain(call.arguments);
                    expressions.for_each(|it| drop(self.value(it)));
                    self.subject = outer;
                }
            }
        }
        let paths = lists.into_iter().flat_map(|it| strings(source, it));
        paths.filter(|it| !hidden.contains(&it.text)).for_each(|it| self.lookup(&rows, it));
    }
}
