package Shop.Orders is
   type Cents is range 0 .. 1_000;
   subtype Small is Cents range 0 .. 9;
   type State is (Open, Closed);
   type Line is record
      Price, Count : Cents;
   end record;
   type Payable is interface;
   function Total (Self : Payable) return Cents is abstract;
   type Order is new Documents.Document and Payable with private;
   overriding procedure Close (Self : in out Order; Force : Boolean := False);
   procedure Reset is null;
   procedure Swap is new Exchange (Line);
   function Sum (Self : Order) return Cents renames Total;
   generic
      type Item is private;
   procedure Exchange (A, B : in out Item);
   protected type Lock is
      entry Seize;
   end Lock;
   task Worker;
private
   type Order is new Documents.Document and Payable with record
      Lines : Line_List;
   end record;
end Shop.Orders;
