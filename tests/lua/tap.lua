-- Returns test(promise, body), which reports in TAP. TEST=NAME runs only the test with that name.
local chosen = os.getenv("TEST")
local count = 0

---@param promise string
---@param body fun()
return function(promise, body)
  if chosen and chosen ~= promise then
    return
  end
  local ok, problem = pcall(body)
  count = count + 1
  print(("%s %d - %s"):format(ok and "ok" or "not ok", count, promise))
  if not ok then
    print("# " .. problem)
  end
end
