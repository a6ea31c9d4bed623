CREATE TABLE [dbo].[orders] ([id] INT IDENTITY(1, 1))
GO
CREATE OR ALTER PROCEDURE dbo.close_order @id INT AS
BEGIN
  UPDATE orders SET closed = 1 WHERE id = @id;
END
GO
/*
CREATE TABLE decoy (id INT);
*/
CREATE TABLE `refunds` (
  `id` INT
) ENGINE=InnoDB;
CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.id > 0 THEN RAISE NOTICE 'late'; END IF;
  RETURN NEW;
END
$$;
