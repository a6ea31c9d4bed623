#import <Foundation/Foundation.h>

@protocol Priced <NSObject>
- (int)total;
@end

// A decoy comment.
@interface Cart : Basket <Priced, NSCopying>
@property (nonatomic, strong) Store *store;
- (void)decoy:(Item *)item;
@end

@interface Cart (Totals) <Named>
@end

@implementation Cart
- (instancetype)init { return [super init]; }
- (void)addItem:(Item *)item decoy:(int)count {
    Ledger *ledger = [Ledger shared];
    [ledger record:item decoy:@"decoy"];
    NSLog(@"%s", getenv("HOME"));
}
+ (Cart *)empty { return [self new]; }
@end

NS_ASSUME_NONNULL_BEGIN
typedef void (^Completion)(int code) API_AVAILABLE(ios(10));
static int helper(void) { return 0; }
typedef NS_ENUM(NSInteger, Mode) { ModeFast, ModeSlow };
