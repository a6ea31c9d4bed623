unit Shop.Orders;

{$mode objfpc}{$H+}

interface

uses
  SysUtils, Shop.Ledger;

const
  MaxLines = 20;

type
  TState = (stOpen, stClosed);
  TOrder = class;
  TCents = Integer;
  TLine = record
    Price, Count: TCents;
  end;

  IPayable = interface(IInterface)
    ['{8F1B2C3D-0000-4000-8000-123456789ABC}']
    function Total: TCents;
  end;

  { decoy }
  TOrder = class(TDocument, IPayable)
  private
    FLedger: TLedger;
    FLines: TList<TLine>;
    function GetCount: Integer;
  public
    constructor Create(Ledger: TLedger);
    destructor Destroy; override;
    function Total: TCents;
    property Count: Integer read GetCount;
  end;

  TBox<T> = class(TList<T>)
    procedure Put(Item: T); override;
  end;

function Rounded(Amount: TCents): TCents;

var
  Current, Previous: TOrder;

implementation

function Rounded(Amount: TCents): TCents;
  procedure Check;
  begin
    WriteLn('decoy'); // decoy
  end;
begin
  Check;
  Result := Amount;
end;

constructor TOrder.Create(Ledger: TLedger);
begin
  inherited Create;
  Self.FLedger := TLedger.Create(MaxLines);
end;

destructor TOrder.Destroy;
begin
  FLedger.Free;
  inherited;
end;

function TOrder.GetCount: Integer;
begin
  Result := FLines.Count;
end;

function TOrder.Total: TCents;
var
  Line, Last: TLine;
begin
  (* decoy *)
  for Line in FLines do
    if Line.Price > 0 then FLedger.Post(ROUNDED(Line.Price));
  var Sum: TCents := FLines[0].Price;
  var Other := Current as TOrder;
end;

procedure TBox<T>.Put(Item: T);
begin
end;

initialization
  Current := nil;
end.
