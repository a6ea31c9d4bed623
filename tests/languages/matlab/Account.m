classdef Account < handle & bank.Audited
    properties
        Balance = 0
    end
    methods
        function obj = Account(opening)
            obj.Balance = clamp(opening, 'decoy');
        end
        % Adds a decoy() amount.
        function deposit(obj, amount)
            obj.notify("decoy", decoy=amount);
            cellfun(@clamp, getenv('BANK_HOME'));
        end
        function value = get.Balance(obj)
            value = obj.Balance;
        end
    end
end

function [low, high] = clamp(value, ~)
    hold decoy
    low = value';
end
