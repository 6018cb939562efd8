//! Django's models, its queries, and the classes that list a model's fields.

mod models;
mod queries;
mod settings;
