import 'package:shop/store.dart' as shop;
import 'dart:io';

const limit = 4;
var counter = 0;
typedef Cents = int;
enum Mode { fast, slow }
mixin Logged on Base {}
abstract class Priced {
  Cents total();
}

/// A decoy comment.
class Cart extends Basket<Item> with Logged implements Priced, shop.Named {
  final Store store;
  Cart(this.store);
  Cart.empty() : store = Store() {}
  factory Cart.load(String path) => const Cart(decoy: 1);
  int get count => store.size;
  set count(int value) {}
  bool operator ==(Object other) => true;

  @override
  Cents total({Tax? tax}) {
    final ledger = new Ledger();
    Store other = open<int>('decoy ${ledger.name()} $limit');
    ledger..clear()..add(1);
    return tax?.apply(Platform.environment['HOME']);
  }
}

extension Totals on Cart {
  int twice() => total() * 2;
}

void main() {
  void inner() {}
  String.fromEnvironment('FLAVOR');
}
