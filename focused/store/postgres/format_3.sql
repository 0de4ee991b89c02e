-- From format 2 to format 3: what only a shared job has.

-- The weighted counts above 1, as ` heron=7 bird=2 `, so that a word is ranked without reading
-- the text. They stay in the row, and the text moves out of it. An earlier page has NULL.
ALTER TABLE IF EXISTS words ADD COLUMN repeats text COLLATE "C",
    ALTER repeats SET STORAGE MAIN, SET (toast_tuple_target = 128);

CREATE INDEX pages_by_language ON pages (language);
