//! The database's file: making it, checking it, and keeping a damaged one aside.

use std::ffi::OsString;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OptionalExtension};

use super::{Result, StoreError, schema};
use crate::home::Home;
use crate::platform;

const DAMAGED: &str = ".damaged-";
/// SQLite's log, which holds the newest writes, and its index.
const LOG: &str = "-wal";
const LOG_INDEX: &str = "-shm";

/// Fails once for a database that is damaged or gone, and leaves a new one in its place.
pub fn open(home: &Home) -> Result<Connection> {
    platform::create_private_dir(home.root())?;
    let path = home.database();
    let fault = match fs::metadata(&path) {
        Err(error) if error.kind() == NotFound => {
            if !home.receipts().exists() && !with_suffix(&path, LOG).exists() {
                create(&path)?;
                return open_checked(&path);
            }
            "is missing".into()
        }
        Err(error) => return Err(error.into()),
        // SQLite would take it for a new one, and delete its log.
        Ok(file) if file.len() <= 1 => "is empty".into(),
        Ok(_) => match open_checked(&path) {
            Err(StoreError::Damaged(cause)) => format!("is damaged ({cause})"),
            opened => return opened,
        },
    };
    let kept = keep_aside(&path)?;
    // If there is no room for it now, the next start finds none and tries again.
    let _ = create(&path);
    Err(StoreError::Replaced { database: path, fault, kept })
}

/// The databases that were kept aside, oldest first.
pub fn damaged_databases(home: &Home) -> Vec<PathBuf> {
    let start = with_suffix(&home.database(), DAMAGED).to_string_lossy().into_owned();
    let paths = fs::read_dir(home.root()).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_kept = |name: &str| name.starts_with(&start) && !name.ends_with(LOG) && !name.ends_with(LOG_INDEX);
    let mut kept: Vec<_> = paths.filter(|path| is_kept(&path.to_string_lossy())).collect();
    kept.sort();
    kept
}

fn open_checked(path: &Path) -> Result<Connection> {
    let mut database = Connection::open(path)?;
    // Closing would otherwise write the log into a damaged file.
    database.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if !schema::is_complete(&database)? {
        return Err(StoreError::Damaged("tables are missing".into()));
    }
    // Checking the whole file at once would split every stored text into words again, for the search index.
    let check = "SELECT quick_check FROM pragma_table_list AS list, pragma_quick_check(list.name)
                 WHERE list.schema = 'main' AND list.type != 'virtual' AND quick_check != 'ok'";
    if let Some(report) = database.query_row(check, [], |row| row.get::<_, String>(0)).optional()? {
        return Err(StoreError::Damaged(report.lines().last().unwrap_or_default().into()));
    }
    database.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    schema::migrate(&mut database)?;
    Ok(database)
}

/// It gets its name only when it has its tables, so a first start that is cut short never looks like damage.
fn create(path: &Path) -> Result<()> {
    let draft = with_suffix(path, ".new");
    platform::private_file().write(true).truncate(true).open(&draft)?;
    let mut database = Connection::open(&draft)?;
    schema::migrate(&mut database)?;
    // Closing does this too, but would not say if it failed.
    database.pragma_update(None, "wal_checkpoint", "TRUNCATE")?;
    database.close().map_err(|(_, error)| error)?;
    Ok(fs::rename(draft, path)?)
}

/// Renames the database and its log so that SQLite still pairs them. Returns the first file that there was.
fn keep_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(['-', ':'], "");
    let aside = with_suffix(path, &format!("{DAMAGED}{time}"));
    let mut first = None;
    for suffix in ["", LOG, LOG_INDEX] {
        let target = with_suffix(&aside, suffix);
        match fs::rename(with_suffix(path, suffix), &target) {
            Ok(()) => first = first.or(Some(target)),
            Err(error) if error.kind() == NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(first)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}
