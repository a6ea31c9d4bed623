import Foundation

let limit = 4
typealias Cents = Int
/// A decoy comment.
protocol Priced: Named {
    associatedtype Unit
    var price: Cents { get }
    func total() -> Cents
}
enum Mode: String { case fast, slow }
actor Ledger {}
struct Cart<Item>: Codable, Box<Item> {
    var store: Store
    let cache = Cache()
    var count: Int { store.count(decoy: 1) }
    init(decoy store: Store) { self.store = store }
    subscript(index: Int) -> Item { items[index] }
    static func == (left: Cart, right: Cart) -> Bool { true }
}
extension Shop.Cart: Priced {
    @discardableResult
    func total() -> Cents {
        let tax = Tax(decoy: 2) /* decoy */
        guard let home = ProcessInfo.processInfo.environment["HOME"] else { return 0 }
        for item in items { items.map { each in log("decoy \(tax.rate())") } }
        return Array<Int>(.make(#"decoy"#))
    }
}
final class CartTests: XCTestCase {
    override func setUp() {}
    @objc func tapped() {}
    func testTotal() {}
    deinit {}
}
