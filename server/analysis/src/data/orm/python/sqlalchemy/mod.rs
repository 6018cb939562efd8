//! SQLAlchemy's classes and Core tables, with SQLModel and Flask-SQLAlchemy.

mod models;
mod queries;
