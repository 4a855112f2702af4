-- Takes apart the lines of text that instruments print.

local lines = {}

---A unit in a form that ignores how it is spelt: "W m-2", "W/m^2" and "w/m²" are all "w/m2".
---@param unit string
---@return string
function lines.plain_unit(unit)
  local plain = unit:gsub("⁻", "-"):gsub("²", "2"):gsub("°", ""):gsub("º", ""):gsub("·", "")
  plain = plain:gsub("\xb2", "2"):gsub("\xb0", "") -- the same signs in Latin-1
  plain = plain:lower():gsub("[%s^*.]", ""):gsub("^deg(%a)$", "%1"):gsub("sqm$", "m2")
  return (plain:gsub("m%-2$", "/m2"):gsub("s%-1$", "/s"):gsub("^wm2$", "w/m2"))
end

---@param label string
---@return string
function lines.plain_label(label)
  return (label:lower():gsub("%s+", " "):match("^ ?(.-) ?$"))
end

---@param text string
---@return string? digits a number as it is printed, if the text begins with one
---@return string rest
local function split_number(text)
  local digits, rest = text:match("^%s*([-+]?[.,]?%d[%d.,]*)(.*)")
  if not digits then
    return nil, text
  end
  local exponent = rest:match("^[eE][-+]?%d+") or ""
  return digits .. exponent, rest:sub(#exponent + 1)
end

---@class Parts
---@field label string plain; empty if there is none
---@field digits string? absent if the line has no number
---@field unit string plain; whatever follows the number, or is in brackets after the label

---Splits a line such as "812.4", "E=812,4 W/m2" or "Irradiance (W/m2): 812.4".
---@param text string
---@return Parts
function lines.split(text)
  local label, rest = text:match("^%s*(%a[^=:]*)[=:](.*)")
  if not label then
    -- With nothing but a space after the label, only a unit tells a reading from "E 3", an error.
    label, rest = text:match("^%s*(%a[%a ]*) ([-+]?%d[%d.,]*%s*[^%d%s.,].*)")
  end
  local digits, unit = split_number(rest or text)
  local bare_label, bracketed = (label or ""):match("^(.-)[(%[](.*)[)%]]%s*$")
  if bracketed and not unit:find("%S") then
    label, unit = bare_label, bracketed
  end
  return { label = lines.plain_label(label or ""), digits = digits, unit = lines.plain_unit(unit) }
end

---@param text string
---@return string? digits the text, if it is one number and nothing else
function lines.only_number(text)
  local digits, rest = split_number(text)
  return not rest:find("%S") and digits or nil
end

---Splits a line at its semicolons, or else its tabs, or else its commas, or else its spaces.
---@param text string
---@param has_decimal_commas boolean
---@return string[]
function lines.columns(text, has_decimal_commas)
  local comma = not has_decimal_commas and text:match(",")
  local separator = text:match(";") or text:match("\t") or comma
  local columns = {}
  for column in text:gmatch(separator and "[^" .. separator .. "]*" or "%S+") do
    table.insert(columns, column)
  end
  return columns
end

---Reads a number whose decimal mark is given. The other mark may separate thousands.
---@param digits string
---@param mark "point"|"comma"
---@return number?
function lines.number(digits, mark)
  local with_point = mark == "comma" and digits:gsub("[.,]", { ["."] = ",", [","] = "." }) or digits
  local first, groups, rest = with_point:match("^([-+]?[1-9]%d?%d?)(,[%d,]*)(.*)")
  if first and groups:gsub(",%d%d%d", "") == "" then
    with_point = first .. groups:gsub(",", "") .. rest
  end
  return not with_point:find(",") and tonumber(with_point) or nil
end

return lines
