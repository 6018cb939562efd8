//! The imports that lead to a dependency, whose name in code often differs from its package's.

use std::path::Path;

use forewarn_base::Location;

use super::{Dependency, Registry};
use crate::facts::Import;
use crate::{File, Grammar, Index, Target};

/// A package on PyPI and its module, where no rule gives one from the other.
const MODULES: [(&str, &str); 30] = [
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "Bio"),
    ("django_cors_headers", "corsheaders"),
    ("django_filter", "django_filters"),
    ("djangorestframework", "rest_framework"),
    ("djangorestframework_simplejwt", "rest_framework_simplejwt"),
    ("dnspython", "dns"),
    ("gitpython", "git"),
    ("google_api_python_client", "googleapiclient"),
    ("grpcio", "grpc"),
    ("markdown_it_py", "markdown_it"),
    ("mysql_connector_python", "mysql.connector"),
    ("mysqlclient", "MySQLdb"),
    ("opencv_python", "cv2"),
    ("opencv_python_headless", "cv2"),
    ("pillow", "PIL"),
    ("protobuf", "google.protobuf"),
    ("pycryptodome", "Crypto"),
    ("pycryptodomex", "Cryptodome"),
    ("pymongo", "bson"),
    ("pymupdf", "fitz"),
    ("pywin32", "win32api"),
    ("scikit_image", "skimage"),
    ("scikit_learn", "sklearn"),
    ("setuptools", "pkg_resources"),
    ("websocket_client", "websocket"),
    ("apache_airflow", "airflow"),
    ("opensearch_py", "opensearchpy"),
    ("opentelemetry_api", "opentelemetry"),
];

/// How Maven coordinates start, and the Java package, where that does not start like the group.
const PACKAGES: [(&str, &str); 16] = [
    ("com.google.guava:", "com.google.common"),
    ("com.google.code.gson:", "com.google.gson"),
    ("com.google.code.findbugs:", "javax.annotation"),
    ("com.h2database:", "org.h2"),
    ("com.squareup.okhttp3:", "okhttp3"),
    ("com.squareup.okio:", "okio"),
    ("com.squareup.retrofit2:", "retrofit2"),
    ("commons-cli:", "org.apache.commons.cli"),
    ("commons-codec:", "org.apache.commons.codec"),
    ("commons-io:", "org.apache.commons.io"),
    ("commons-lang:", "org.apache.commons.lang"),
    ("io.rest-assured:", "io.restassured"),
    ("joda-time:", "org.joda.time"),
    ("junit:", "org.junit"),
    ("org.apache.httpcomponents:", "org.apache.http"),
    ("org.projectlombok:", "lombok"),
];

/// An import counts unless another of the manifest's dependencies fits it better, or, for one that
/// is gone, as well.
pub(super) fn of(
    dependency: &Dependency,
    is_gone: bool,
    all: &[Dependency],
    registry: Registry,
    manifest: &Path,
    index: &Index,
) -> Vec<Location> {
    // Without its types, a package is still there.
    if is_gone && dependency.name.starts_with("@types/") {
        return Vec::new();
    }
    let is_rival =
        |it: &&Dependency| !registry.is_same(it, dependency) && !it.name.starts_with("@types/");
    let is_importer = |(import, target): &(&Import, &Target)| {
        let Target::External(package) = target else { return false };
        let own = fit(dependency, registry, import, package);
        let best =
            || all.iter().filter(is_rival).map(|it| fit(it, registry, import, package)).max();
        // In these, several packages can offer one module.
        let is_replaceable = is_gone && matches!(registry, Registry::PyPi | Registry::Maven);
        let is_beaten = |it| it > own || (is_gone && it == own) || (is_replaceable && it > 0);
        !import.is_implied && own > 0 && !best().is_some_and(is_beaten)
    };
    let mut found: Vec<Location> = Vec::new();
    for file in index.files().filter(|it| governs(manifest, dependency, registry, it)) {
        let mut last: Option<&Import> = None;
        for (import, _) in file.imports().filter(is_importer) {
            // Several names that are taken together are one import.
            if last.replace(import).is_none_or(|it| it.specifier != import.specifier) {
                found.push(file.location(import.range));
            }
        }
    }
    found
}

fn governs(manifest: &Path, dependency: &Dependency, registry: Registry, file: &File) -> bool {
    let grammar = match registry {
        Registry::Npm => Grammar::JavaScript,
        Registry::PyPi => Grammar::Python,
        Registry::Go => Grammar::Go,
        Registry::Cargo => Grammar::Rust,
        Registry::Gems => Grammar::Ruby,
        Registry::Maven => Grammar::Java,
    };
    let is_aside = |dir: &&Path| {
        let name = if registry == Registry::PyPi { "requirements" } else { "gradle" };
        matches!(registry, Registry::PyPi | Registry::Maven) && dir.ends_with(name)
    };
    let Some(dir) = manifest.ancestors().skip(1).find(|it| !is_aside(it)) else { return false };
    let own = file.surroundings.package.as_ref().and_then(|it| it.manifest.parent());
    let is_nested = own.is_some_and(|it| it != dir && it.starts_with(dir));
    file.grammar.family() == grammar
        && file.path.starts_with(dir)
        && (dependency.is_shared || !is_nested)
}

/// How closely a dependency's name fits an import. Zero if it does not.
fn fit(dependency: &Dependency, registry: Registry, import: &Import, package: &str) -> usize {
    let name = dependency.alias.as_ref().unwrap_or(&dependency.name);
    match registry {
        Registry::Npm => {
            let typed = name.strip_prefix("@types/").map(|it| {
                it.split_once("__")
                    .map_or(it.to_owned(), |(scope, name)| format!("@{scope}/{name}"))
            });
            usize::from(is_under(package, typed.as_deref().unwrap_or(name), '/'))
        }
        Registry::Cargo => usize::from(
            registry.key(package).replace('_', "") == registry.key(name).replace('_', ""),
        ),
        Registry::Go => {
            let base = registry.key(name);
            let is_inside = is_under(&import.specifier, &base, '/')
                || import.specifier.starts_with(&format!("{base}.v"));
            if is_inside { base.len() } else { 0 }
        }
        Registry::PyPi => python(&registry.key(name), import),
        Registry::Gems => {
            let flat = |it: &str| it.to_lowercase().replace(['-', '_'], "");
            let name = flat(name.trim_start_matches("ruby-").trim_end_matches("-ruby"));
            let starts = package.match_indices('/').map(|it| &package[..it.0]).chain([package]);
            starts.filter(|it| flat(it).replace('/', "") == name).map(str::len).max().unwrap_or(0)
        }
        Registry::Maven => java(name, package),
    }
}

fn is_under(name: &str, start: &str, separator: char) -> bool {
    name.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with(separator))
}

fn python(key: &str, import: &Import) -> usize {
    let module = format!("{}.{}", import.specifier, import.names.first().map_or("", |it| it));
    let prefixes = ["python_", "py", "django_"].map(|it| key.strip_prefix(it));
    let suffixes = ["_binary", "_python", "_py"].map(|it| key.strip_suffix(it));
    let starts = || {
        module
            .match_indices('.')
            .map(|it| module[..it.0].to_lowercase())
            .chain([module.to_lowercase()])
    };
    let is_module = |name: &str| starts().any(|it| it.replace('.', "_") == name);
    let is_listed = MODULES.iter().any(|it| it.0 == key && is_under(&module, it.1, '.'));
    // `django-redis` is not `redis`.
    let is_other =
        |it: &&str| key.starts_with("django_") && matches!(*it, "redis" | "celery" | "stripe");
    if is_listed || is_module(key) {
        1 + key.len()
    } else {
        usize::from(
            prefixes
                .into_iter()
                .chain(suffixes)
                .flatten()
                .filter(|it| !is_other(it))
                .any(is_module),
        )
    }
}

/// The group must lead to the package, and each word of the artifact that is in it counts.
fn java(coordinates: &str, package: &str) -> usize {
    let Some((group, artifact)) = coordinates.split_once(':') else { return 0 };
    let words = artifact.split(['-', '.']).filter(|word| !group.split('.').any(|it| it == *word));
    let shared = words.filter(|word| package.split('.').any(|it| it == *word)).count();
    let listed = PACKAGES.iter().find(|it| coordinates.starts_with(it.0)).map(|it| it.1);
    let family = group.rsplit_once('.').map(|it| it.0).filter(|it| it.matches('.').count() > 1);
    // These groups hold libraries that have nothing to do with each other.
    let is_umbrella =
        matches!(group, "org.apache.commons" | "com.google.cloud" | "software.amazon.awssdk");
    match listed.unwrap_or(group) {
        start if is_under(package, start, '.') && (shared > 0 || !is_umbrella) => {
            2 * start.split('.').count() + shared
        }
        _ => family
            .filter(|it| shared > 0 && is_under(package, it, '.'))
            .map_or(0, |it| 2 * it.split('.').count() + shared),
    }
}
