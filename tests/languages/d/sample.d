module shop.cart;
import std.stdio;
import shop.store : load;

enum limit = 4;
int counter;
alias Cents = long; alias int Count;
enum Mode { fast, slow }
interface Priced { Cents total(); }
struct Point { int x; }
union Value { int whole; }

/// A decoy comment.
class Cart(T) : Basket!T, Priced {
    Store store;
    this(Store store) { this.store = store; }
    ~this() {}
    override Cents total() {
        auto tax = new Tax("decoy", `decoy`);
        Ledger ledger;
        store.items.each!log();
        return tax.apply(to!int(load(1))); /+ decoy +/
    }
}
template Pair(T) { alias Pair = T[2]; }
mixin template Counted() { int count; }
auto twice(T)(T value) { return value * 2; }
void main() { writeln(environment.get("HOME")); }
unittest { twice(1); }
