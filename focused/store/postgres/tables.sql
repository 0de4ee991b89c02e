-- Format 1. These are the tables of ../sqlite.sql, and what workers need to share them.

CREATE TABLE focused_format (version integer NOT NULL);

CREATE TABLE facts (name text PRIMARY KEY, value bytea NOT NULL);

CREATE TABLE counts (name text COLLATE "C" PRIMARY KEY, value bigint NOT NULL);

-- All moments are seconds since 1970 on the database's clock.
CREATE TABLE workers (
    id bigint PRIMARY KEY,
    expires_at float8 NOT NULL,
    -- The number of its last stored change, which settles a commit that got no answer.
    changes bigint NOT NULL DEFAULT 0
);

-- One row for each page in flight. It lasts as long as its worker's row.
CREATE TABLE leases (
    key bigint PRIMARY KEY,
    host text COLLATE "C" NOT NULL,
    worker bigint NOT NULL,
    is_new boolean NOT NULL
);

CREATE TABLE hosts (
    name text COLLATE "C" PRIMARY KEY,
    pages bigint NOT NULL DEFAULT 0,
    delay float8 NOT NULL,
    concurrency integer NOT NULL,
    ready_at float8 NOT NULL,
    asked_at float8,
    -- How many leases it has. They all belong to one worker.
    active integer NOT NULL DEFAULT 0,
    worker bigint,
    -- The rank and the id of its best waiting entry.
    rank bigint,
    first bigint
);
CREATE INDEX hosts_by_rank ON hosts (rank DESC, first) WHERE rank IS NOT NULL;

CREATE TABLE robots (origin text PRIMARY KEY, body bytea NOT NULL, fetched_at float8 NOT NULL);

CREATE SEQUENCE link_ids;
CREATE TABLE links (
    id bigint PRIMARY KEY DEFAULT nextval('link_ids'),
    key bigint NOT NULL UNIQUE,
    url text COLLATE "C" NOT NULL,
    host text COLLATE "C" NOT NULL,
    depth integer NOT NULL,
    parent text COLLATE "C" NOT NULL,
    anchor text NOT NULL,
    state integer NOT NULL,
    priority bigint NOT NULL,
    bonus bigint NOT NULL,
    evidence bytea,
    retries integer NOT NULL DEFAULT 0,
    redirects integer NOT NULL DEFAULT 0,
    revisit integer NOT NULL DEFAULT 0,
    request bytea,
    reason text,
    alias_of bigint
) WITH (fillfactor = 85);
CREATE INDEX waiting_by_host ON links (host, (priority + bonus) DESC, id) WHERE state = 0;
CREATE INDEX waiting_by_rank ON links (priority DESC, id) WHERE state = 0;
CREATE INDEX links_with_reason ON links (id) WHERE reason IS NOT NULL;

CREATE TABLE pages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key bigint NOT NULL UNIQUE,
    url text COLLATE "C" NOT NULL,
    score float8 NOT NULL,
    relevant integer NOT NULL,
    title text NOT NULL,
    snippet text NOT NULL,
    matched text NOT NULL,
    depth integer NOT NULL,
    parent text COLLATE "C" NOT NULL,
    anchor text NOT NULL,
    status text NOT NULL,
    fetched_at text COLLATE "C" NOT NULL,
    changed_at text COLLATE "C" NOT NULL,
    content_type text NOT NULL,
    language text NOT NULL,
    number bigint NOT NULL,
    run integer NOT NULL,
    hidden text NOT NULL,
    copy_of text NOT NULL,
    canonical text NOT NULL,
    etag text NOT NULL,
    last_modified text NOT NULL,
    checks integer NOT NULL,
    changes integer NOT NULL,
    title_is_given integer NOT NULL
);

CREATE TABLE contents (
    page bigint PRIMARY KEY,
    h1 text NOT NULL,
    h2 text NOT NULL,
    text text NOT NULL,
    links text NOT NULL,
    amended text,
    reply bytea
);

CREATE TABLE bands (band bigint, page bigint, PRIMARY KEY (band, page));

-- Each token stands between two spaces of its own, so that a phrase is found as a substring.
CREATE TABLE words (
    page bigint PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    tokens integer NOT NULL,
    title text COLLATE "C" NOT NULL,
    headings text COLLATE "C" NOT NULL,
    text text COLLATE "C" NOT NULL
);

-- The cost tells the planner to use the index and not to call this for each page.
CREATE FUNCTION terms(title text, headings text, body text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE COST 100000 AS $$
BEGIN
    RETURN string_to_array(btrim(title || headings || body), '  ');
END $$;
CREATE INDEX words_by_term ON words USING gin (terms(title, headings, text));
