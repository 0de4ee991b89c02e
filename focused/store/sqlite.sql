-- Format 1, which format_2.sql builds on. docs/jobs.md describes the tables.

CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    pages INTEGER NOT NULL DEFAULT 0,
    delay REAL NOT NULL DEFAULT 0,
    ready_at REAL NOT NULL DEFAULT 0
);

CREATE TABLE robots (origin TEXT PRIMARY KEY, body BLOB NOT NULL, fetched_at REAL NOT NULL);

CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT NOT NULL,
    anchor TEXT NOT NULL,
    state INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    bonus INTEGER NOT NULL,
    evidence BLOB,
    retries INTEGER NOT NULL DEFAULT 0,
    redirects INTEGER NOT NULL DEFAULT 0,
    revisit INTEGER NOT NULL DEFAULT 0,
    request BLOB,
    reason TEXT,
    alias_of INTEGER
);
CREATE INDEX waiting_by_host ON links (host, (priority + bonus) DESC, id) WHERE state = 0;
CREATE INDEX waiting_by_rank ON links (priority DESC, id) WHERE state = 0;
CREATE INDEX links_with_reason ON links (reason) WHERE reason IS NOT NULL;

CREATE TABLE pages (
    -- A changed page gets a new id, so that its old words in the index belong to no page.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE,
    url TEXT NOT NULL,
    score REAL NOT NULL,
    relevant INTEGER NOT NULL,
    title TEXT NOT NULL,
    snippet TEXT NOT NULL,
    matched TEXT NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT NOT NULL,
    anchor TEXT NOT NULL,
    status TEXT NOT NULL,
    fetched_at TEXT NOT NULL,
    changed_at TEXT NOT NULL,
    content_type TEXT NOT NULL,
    language TEXT NOT NULL,
    number INTEGER NOT NULL,
    run INTEGER NOT NULL,
    hidden TEXT NOT NULL,
    copy_of TEXT NOT NULL,
    canonical TEXT NOT NULL,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    checks INTEGER NOT NULL,
    changes INTEGER NOT NULL,
    title_is_given INTEGER NOT NULL
);

CREATE INDEX pages_by_language ON pages (language);

-- The long columns stand apart, so that a pass over all pages reads little.
CREATE TABLE contents (
    page INTEGER PRIMARY KEY,
    h1 TEXT NOT NULL,
    h2 TEXT NOT NULL,
    text TEXT NOT NULL,
    links TEXT NOT NULL,
    amended TEXT,
    reply BLOB
);

CREATE TABLE bands (band INTEGER, page INTEGER, PRIMARY KEY (band, page)) WITHOUT ROWID;

CREATE VIRTUAL TABLE words USING fts5(
    title, headings, text, content = '', tokenize = "ascii tokenchars '+#'"
);
