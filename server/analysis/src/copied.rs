//! Code that a tool wrote or that was copied in, and that the index does not already leave out.
//!
//! It takes more to leave a file out of a project's description than to spare it blame, as a
//! project's own files may have a library's banner.

use std::path::{Path, PathBuf};

use forewarn_code::manifests::is_manifest;
use forewarn_code::{File, Grammar};

use crate::data::sql::words::Words;
use crate::paths::{extension_of, folders_of, is_among, is_in, is_static, stem_of};

const BANNER_BYTES: usize = 1000;
/// Those that are often copied whole among a site's static files.
const LIBRARIES: &str = "ckeditor codemirror fontawesome jquery mathjax select2 swagger-ui tinymce";
static SERVED_FOLDERS: Words =
    Words::new("static public assets webapp wwwroot javascripts resources");
static LIBRARY_FOLDERS: Words = Words::new("lib libs library libraries external bower_components");
/// Names that webpack, esbuild, Emscripten and Swagger's generators put into what they write.
const SIGNATURES: [&str; 5] = [
    "__webpack_require__(",
    "var __commonJS =",
    "_emscripten_",
    "domainOrOptions",
    "swagger-codegen",
];
/// How a comment says where a file was taken from.
const ORIGINS: [&str; 4] =
    ["original file http", "copied from http", "vendored from", "taken from http"];
/// The licensed folders that are a project's own, paid part.
static EDITIONS: Words = Words::new("ee enterprise premium pro commercial");
/// No person writes a line of code this long with so few spaces.
const MINIFIED_LINE: usize = 300;

/// A generator's output, by its path, or a published script or style sheet, by its banner.
pub(crate) fn is_surely_copied(path: &Path, text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(BANNER_BYTES)];
    let has_banner =
        || ["/*!", "@license", "MIT license", "MIT License"].iter().any(|it| head.contains(it));
    stem_of(path).ends_with("_pb")
        || path.iter().any(|it| it == "generated")
        || is_among("js css", extension_of(path))
            && (is_static(path) || is_in("javascripts stylesheets", path))
            && (has_banner() || is_in(LIBRARIES, path))
}

/// A script that is better not blamed. `path` is the file's, from the project's top.
pub(crate) fn looks_copied(file: &File, path: &Path) -> bool {
    let text = &*file.text;
    let head = &text[..text.floor_char_boundary(600)];
    let is_exempt = head.contains("/* eslint-disable */") && head.contains("@ts-nocheck");
    match file.grammar {
        Grammar::JavaScript => {
            is_exempt
                || has_library_banner(head, path)
                || names_origin(head)
                || is_served_library(path)
                || is_mostly_minified(text)
                || SIGNATURES.iter().any(|it| text.contains(it))
        }
        grammar => grammar.family() == Grammar::JavaScript && is_exempt,
    }
}

/// The folders under `root` that have a licence of their own, and are no package of the project.
pub fn copied_folders<'a>(root: &Path, files: &'a [PathBuf]) -> Vec<&'a Path> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let is_licence = |it: &&PathBuf| {
        ["LICENSE", "LICENCE", "COPYING"].contains(&name(&it.with_extension("")).as_str())
            && Grammar::of(it).is_none()
    };
    let is_own = |dir: &Path| {
        dir == root
            || EDITIONS.has(&name(dir).to_lowercase())
            || files.iter().any(|it| it.starts_with(dir) && is_manifest(it))
    };
    files.iter().filter(is_licence).filter_map(|it| it.parent()).filter(|it| !is_own(it)).collect()
}

/// A licence, or a comment that minifiers keep, beside a release's number. A project's own files
/// may have such a comment, but they have no number, and are seldom served as they are.
fn has_library_banner(head: &str, path: &Path) -> bool {
    let Some(comment) = head.trim_start().strip_prefix("/*") else { return false };
    let comment = comment.split("*/").next().unwrap_or(comment);
    let has_number = |fewest_parts: usize| {
        comment.split(|it: char| !it.is_ascii_digit() && it != '.').any(|word| {
            let parts: Vec<&str> = word.split('.').collect();
            (fewest_parts..=3).contains(&parts.len()) && !parts.contains(&"")
        })
    };
    let is_served = || folders_of(path).any(|it| SERVED_FOLDERS.has(it));
    comment.starts_with('!') && (has_number(2) || is_served())
        || comment.to_lowercase().contains("licen") && has_number(3)
}

fn names_origin(head: &str) -> bool {
    let head = head.to_lowercase();
    ORIGINS.iter().any(|it| head.contains(it))
}

fn is_served_library(path: &Path) -> bool {
    folders_of(path).any(|it| it == "dist")
        || folders_of(path)
            .skip_while(|it| !SERVED_FOLDERS.has(it))
            .any(|it| LIBRARY_FOLDERS.has(it))
}

fn is_mostly_minified(text: &str) -> bool {
    let is_minified = |line: &&str| {
        line.len() > MINIFIED_LINE
            && line.matches(' ').count() * 12 < line.len()
            && line.contains("){")
    };
    text.lines().map(str::trim).filter(is_minified).map(str::len).sum::<usize>() * 3 > text.len()
}
