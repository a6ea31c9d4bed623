// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Ledger.sol";
import "./Math.sol" as Maths;
import * as Tokens from "./Tokens.sol";
import {Owned, Paused as Halted} from "./Access.sol";

uint256 constant MAX_FEE = 100;
type Price is uint128;
error TooLate(uint256 deadline);

interface IEscrow is IBase {
    function release(uint256 id) external returns (bool);
}

library Fees {
    function cut(uint256 amount) internal pure returns (uint256) {
        return amount / MAX_FEE;
    }
}

/// @notice decoy
contract Escrow is IEscrow, Owned(msg.sender), Tokens.Holder {
    using Fees for uint256;

    enum State { Open, Closed }
    struct Deal {
        address payee;
        uint256 amount;
    }

    uint256 public constant DELAY = 1 days;
    Ledger private ledger;
    mapping(uint256 => Deal) public deals;
    event Released(uint256 indexed id);

    modifier onlyOpen(uint256 id) {
        require(deals[id].amount > 0, "decoy");
        _;
    }

    constructor(Ledger first) Halted(false) {
        ledger = new Ledger(first);
    }

    receive() external payable {}

    function release(uint256 id) external override onlyOpen(id) returns (bool done) {
        Deal memory deal = Deal({payee: msg.sender, amount: 1});
        (uint256 fee, bool paid) = split(deal.amount);
        Deal[] memory all;
        if (!paid) revert TooLate(fee);
        for (uint256 i = 0; i < 2; i++) {
            ledger.post{value: 1}(deals[i].amount.cut());
        }
        emit Released(id);
        done = fee > 0 && ledger.settled(id) ? true : !check(id);
        return 1 + ledger.total();
    }

    function testRelease() public {}
}
