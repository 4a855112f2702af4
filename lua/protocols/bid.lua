-- In a swarm, what this vehicle asks for a point. The lowest bid wins it; nil passes.

-- A second more counts for more the busier a vehicle is, so that all finish together.
local STEEPNESS = 6

---@type Bid
return function(offer)
  local price = (offer.busy + offer.extra) ^ STEEPNESS - offer.busy ^ STEEPNESS
  return price * (1 + 1 / (1 + offer.spare)) -- dearer as its battery runs short
end
