//! Django's models, its queries, and the classes that list a model's fields.

mod models;
mod queries;
mod settings;

/// The project's user model, which code names through this setting or `get_user_model()`.
const USER_MODEL: &str = "settings.AUTH_USER_MODEL";
