local Signal = require(script.Parent.Signal)
local Inventory = {}
local MAX_SLOTS: number = 20

export type Item = { decoy: string, count: number }
type Lookup<T> = { [string]: T }

-- Adds a decoy() item.
function Inventory:add(item: Item, count: number?): boolean
  local label = `decoy {describe(item)}`
  self:notify(label, "decoy")
  return Signal.fire({ decoy = count })
end

local function describe(item: Item): string
  return tostring(item)
end

Inventory.clear = function() end
return Inventory
