-- What is written beside a crawl: the user's decisions, and what readers found by analysing pages.
-- In a folder these tables have a file of their own.

-- A mark that was taken back stays, empty, so that a crawl can unlearn it.
CREATE TABLE IF NOT EXISTS marks (
    key bigint PRIMARY KEY,
    url text NOT NULL,
    mark text NOT NULL,
    marked_at text NOT NULL
);

CREATE TABLE IF NOT EXISTS analyses (
    key bigint,
    name text,
    value text NOT NULL,
    PRIMARY KEY (key, name)
);

CREATE TABLE IF NOT EXISTS blocked (host text PRIMARY KEY, blocked_at text NOT NULL);
