std = "lua54"
max_line_length = 100
-- Annotated stubs have parameters and no bodies.
files["lua/api"] = { unused_args = false }
