-- The decoy shipments.
CREATE TABLE IF NOT EXISTS public.shipments (
  id integer PRIMARY KEY,
  carrier_id integer REFERENCES carriers (id),
  note text DEFAULT 'decoy'
);
create table "Carriers" (id integer);
CREATE UNIQUE INDEX shipments_by_carrier ON shipments (carrier_id);
CREATE OR REPLACE VIEW late AS SELECT delay(id) FROM shipments;
CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM shipments;
CREATE TYPE status AS ENUM ('decoy', 'sent');
CREATE TYPE address AS (street text);
CREATE SEQUENCE shipment_ids;
CREATE SCHEMA billing;
/* decoy */
CREATE FUNCTION delay(shipment integer) RETURNS integer AS $$
  SELECT billing.days(shipment);
$$ LANGUAGE sql;
CREATE TRIGGER stamp BEFORE UPDATE ON shipments FOR EACH ROW EXECUTE FUNCTION touch();
ALTER TABLE shipments ADD COLUMN weight integer;
