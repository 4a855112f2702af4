-- This vehicle's bid for a point in a swarm. The lowest bid wins. Returning nil makes no bid.

-- An extra second costs more the busier a vehicle is, so that all vehicles finish together.
local STEEPNESS = 6

---@type Bid
return function(offer)
  local price = (offer.busy + offer.extra) ^ STEEPNESS - offer.busy ^ STEEPNESS
  return price * (1 + 1 / (1 + offer.spare)) -- a low battery raises the bid
end
