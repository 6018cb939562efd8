//! Alembic and Django. Their settings are programs, so they are asked unless they are plain.

use super::{Obstacle, PROBE_MARK, Setup, home};
use crate::Tool;
use crate::document::Document;
use crate::project::parent_of;
use crate::running::Invocation;
use crate::running::connection::{Connection, Missing, Site, Url};

pub(super) const PYTHON: &[&str] = &["python", "python3"];
/// What `alembic init` writes.
const PLACEHOLDER: &str = "driver://";

const ALEMBIC_PROBE: &str = r#"
import json, os, sqlalchemy.engine, alembic.config
def tell(engine, *args, **options):
    url = engine.url.render_as_string(hide_password=False)
    print("\nMARK" + json.dumps({"url": url}), flush=True)
    os._exit(0)
sqlalchemy.engine.Engine.connect = sqlalchemy.engine.Engine.raw_connection = tell
alembic.config.main(["current"])
"#;

const DJANGO_PROBE: &str = r#"
import json
from django.db import connection
it = connection.settings_dict
options = it.get("OPTIONS") or {}
print("\nMARK" + json.dumps({
    "file": it["NAME"] if connection.vendor == "sqlite" else "",
    "host": options.get("hostaddr") or options.get("host") or it["HOST"],
    "port": it["PORT"], "name": it["NAME"], "user": it["USER"], "password": it["PASSWORD"],
    "service": options.get("service") or options.get("read_default_file"),
}, default=str))
"#;

pub(super) fn alembic(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let config = site.nearest(&["alembic.ini"]);
    let dir = config.as_ref().map_or_else(|| home(site), |it| it.dir().to_owned());
    let stated = config.as_ref().and_then(|file| {
        let source = site.note(&file.path);
        let text = file.lines().find_map(|line| line.after("sqlalchemy.url"))?.replace("%%", "%");
        let text = text.replace("%(here)s", &file.dir().to_string_lossy());
        (!text.is_empty() && !text.starts_with(PLACEHOLDER)).then_some(Url { text, source })
    });
    let script = site.project.above(parent_of(&site.history.dir), &["env.py"]).into_iter().next();
    let source = script.as_ref().map_or("env.py".into(), |it| site.note(&it.path));
    let code = script.as_ref().map(code_of).unwrap_or_default();
    let decides = pattern!(
        r#"set_main_option|set_section_option|create_\w*engine|environ|getenv|url["']\]\s*=|import .*engine\b"#
    );
    let direct = pattern!(r#"create_engine\(\s*(os\.environ\[["']\w+["']\])\s*\)"#);
    let connection = match (stated, direct.captures(&code)) {
        (_, Some(found)) if code.matches("create_engine(").count() == 1 => {
            site.configured(&found[1], &source)?
        }
        (Some(url), _) if !decides.is_match(&code) && !url.text.contains("%(") => {
            site.connection(&url)
        }
        (None, _)
            if script.is_some()
                && !decides.is_match(&code)
                && code.contains("engine_from_config") =>
        {
            let looked = site.where_we_looked();
            return Err(Obstacle::Other(format!(
                "found no connection: set `sqlalchemy.url` in alembic.ini, or have `{source}` read one. {looked}"
            )));
        }
        _ => supply_required(site, &code).map(|()| Connection::unknown(&source))?,
    };
    let probe = Invocation::new(PYTHON, &dir, &["-c", &ALEMBIC_PROBE.replace("MARK", PROBE_MARK)]);
    Ok(Setup { probe: Some(probe), ..Setup::new(Tool::Alembic, &dir, connection) })
}

pub(super) fn django(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let manage = site.nearest(&["manage.py"]);
    let manage =
        manage.ok_or(Obstacle::Other("found no `manage.py` above the migrations".into()))?;
    let named = pattern!(r#"DJANGO_SETTINGS_MODULE["']\s*,\s*["']([\w.]+)"#).captures(&manage.text);
    let module = site.variables.get("DJANGO_SETTINGS_MODULE").map(str::to_owned);
    let module = module.or(named.map(|it| it[1].to_owned())).unwrap_or_default().replace('.', "/");
    let mut source = "Django's settings".to_owned();
    if let Some(file) = site.project.read(&manage.dir().join(format!("{module}.py"))) {
        source = site.note(&file.path);
        supply_required(site, &code_of(&file))?;
    }
    let probe = ["manage.py", "shell", "-c", &DJANGO_PROBE.replace("MARK", PROBE_MARK)];
    let probe = Some(Invocation::new(PYTHON, manage.dir(), &probe));
    let setup = Setup::new(Tool::Django, manage.dir(), Connection::unknown(&source));
    Ok(Setup { probe, ..setup.before(&["manage.py"]) })
}

fn code_of(file: &Document) -> String {
    file.lines().flat_map(|line| [line.text, "\n"]).collect()
}

/// Sets the connection string that the code cannot do without. One that it only reads if it is
/// there is left unset, as setting it would move the project to another database.
fn supply_required(site: &mut Site<'_>, code: &str) -> Result<(), Missing> {
    let required = pattern!(r#"os\.environ\[["'](\w*(?:DATABASE|DB)_UR[LI])["']\]"#);
    match required.captures(code).filter(|it| code.matches(&it[1]).count() == 1) {
        Some(found) if site.variables.get(&found[1]).is_none() => site.supply(&found[1]).map(drop),
        _ => Ok(()),
    }
}
