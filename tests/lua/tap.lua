-- Returns test(promise, body), which reports in TAP.
local count = 0

return function(promise, body)
  local ok, problem = pcall(body)
  count = count + 1
  print(("%s %d - %s"):format(ok and "ok" or "not ok", count, promise))
  if not ok then
    print("# " .. problem)
  end
end
