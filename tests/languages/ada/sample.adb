with Ada.Text_IO; use Ada.Text_IO;
with Shop.Ledger;

package body Shop.Orders is
   Max_Lines : constant := 20;
   Fee : constant Cents := 2;
   Current, Last : Order;
   Too_Late : exception;
   package Lists is new Ada.Containers.Vectors (Positive, Line);

   -- decoy
   function Rounded (Amount : Cents) return Cents is (Amount + Fee);

   overriding procedure Close (Self : in out Order; Force : Boolean := False) is
      Book : Ledger.Book := Ledger.Open (Name => "decoy");
   begin
      for Item of Self.Lines loop
         Shop.Ledger.Post (Book, ROUNDED (Item.Price));
      end loop;
      if Force then
         Book.Flush;
      end if;
      declare
         First : Line := Line'(Price => 1, Count => 2);
      begin
         Self.Count := First.Count + Self.Lines'Length;
      end;
      Reset;
   end Close;

   function Total (Self : Order) return Cents is
   begin
      return Self.Count;
   end Total;

   protected body Lock is
      entry Seize when Free is
      begin
         null;
      end Seize;
   end Lock;

   task body Worker is
   begin
      Lock.Seize;
   end Worker;
end Shop.Orders;
