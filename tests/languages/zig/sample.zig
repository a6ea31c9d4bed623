const std = @import("std");
const Shelf = @import("store.zig").Shelf;
const limit = 4;
var counter: u32 = 0;
const Failure = error{ Full, Empty };
const Mode = enum { fast, slow };
const Value = union(enum) { whole: u8 };

/// A decoy comment.
pub const Store = struct {
    shelf: *Shelf,

    pub fn init(shelf: *Shelf) !Store {
        const cache = try Cache.init("decoy");
        var mode: Mode = .fast;
        for (shelf.items) |item| item.log(
            \\decoy
        );
        return Store{ .decoy = load(mode) };
    }
};

fn List(comptime T: type) type {
    return struct {
        fn append(item: T) void {}
    };
}
export fn exported() void {}
pub fn main() void {
    _ = std.posix.getenv("HOME");
}

test "opens a store" {
    _ = Store.init(null);
}
