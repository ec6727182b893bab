-- A content is stored once, so quotas count it once, however many changes name it.
ALTER TABLE versions ADD COLUMN size INTEGER;
