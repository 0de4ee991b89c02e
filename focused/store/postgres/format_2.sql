-- From format 1 to format 2: what only a shared job has.

ALTER TABLE leases ADD COLUMN sort_key bigint NOT NULL DEFAULT 0;
ALTER TABLE hosts RENAME COLUMN rank TO sort_key;
-- Whether the host's last turn ended in a fault that may pass.
ALTER TABLE hosts ADD COLUMN has_failed boolean NOT NULL DEFAULT false;
UPDATE hosts SET sort_key = (SELECT sort_key FROM links WHERE id = first);
