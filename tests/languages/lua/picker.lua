local log = require("app.log")
local trim = require("app.text").trim
require "app.setup"
local M = {}
local MAX_ITEMS = 50
Registry = { decoy = 1 }

--- Opens the decoy() picker.
function M.open_picker(options, ...)
  local title, width = trim("decoy()"), os.getenv("COLUMNS")
  for index, item in ipairs(options) do log.info(index, item) end
  return title, width, [[decoy]]
end

M.close_picker = function()
  M.open_picker { decoy = true }
end

function M.view.Window:draw()
  local function pad(text) return text end
  self:clear(pad(vim.env.TERM))
  vim.env.MODE = "decoy"
end

local format = function(item) return item end
local handlers = {
  on_key = function(key) format(key) end,
  __index = function() end,
}
M["reset"] = function() end
M.defaults = { width = 3 }
function M:__tostring() goto decoy; ::decoy:: end
return M
