---@meta
-- The arguments and the result of a model of the field, and the matrices that it computes with.
-- This file is a reference for people and editors, and is never run. Lengths are in metres, and
-- times are in seconds from the present.

---Each field is a column with a row for each reading, oldest first. There is at least one reading.
---@class Readings
---@field time Matrix 0 or less
---@field east Matrix from `world.origin`
---@field north Matrix from `world.origin`
---@field height Matrix above the site's datum; NaN if it is not known
---@field tilt Matrix degrees from level; NaN if it is not known
---@field value Matrix in `world.unit`
---@field sensor Matrix the sensor's id

---Where and when estimates are wanted. Each field is a column with a row for each target.
---@class Targets
---@field time Matrix 0 for the present, and more for a forecast
---@field east Matrix from `world.origin`
---@field north Matrix from `world.origin`

---The way that something moves towards, in metres a second.
---@class Drift
---@field east number
---@field north number

---@class ModelWorld
---@field time number the present, in UNIX seconds
---@field magnitude string
---@field unit string
---@field origin Place the place of the newest reading
---@field wind? Drift if it has been measured

---@class ModelResult
---@field values Matrix|number[] one for each target
---@field deviations Matrix|number[] the standard deviation of each value's error
---@field motion? Drift of the clouds, if the model knows it
---@field prior_deviation? number far from any reading; by default, the greatest of `deviations`
---@field sensors_left_out? integer[] the ids of the sensors that the model does not believe

---@alias Model fun(readings: Readings, targets: Targets, world: ModelWorld): ModelResult

---A number stands for a matrix of one cell, a list for a column, and a list of lists for rows.
---@alias Cells Matrix|number|number[]|number[][]

---A matrix never changes. `#m` is its number of cells, and `m[i]` counts them row by row.
---`+ - * / ^` work cell by cell. An operand of one row or column is repeated to fit the other.
---Every function is also a method: `matrix.exp(m)` is `m:exp()`.
---@class Matrix
---@field [integer] number
---@operator add(Cells): Matrix
---@operator sub(Cells): Matrix
---@operator mul(Cells): Matrix
---@operator div(Cells): Matrix
---@operator pow(Cells): Matrix
---@operator unm: Matrix
---@operator len: integer
matrix = {}

---@param cells Cells
---@return Matrix
function matrix.from(cells) end

---@param rows integer
---@param columns integer
---@param value number
---@return Matrix
function matrix.filled(rows, columns, value) end

---A column of the whole numbers from `first` to `last`, neither of which may be negative.
---@param first integer
---@param last integer
---@return Matrix
function matrix.range(first, last) end

---Joins matrices side by side.
---@param ... Cells
---@return Matrix
function matrix.beside(...) end

---@param m Cells
---@return integer rows
---@return integer columns
function matrix.shape(m) end

---@param m Cells
---@param row integer
---@param column integer
---@return number
function matrix.get(m, row, column) end

---The cells, row by row. A loop over a list is quicker than a loop over a matrix.
---@param m Cells
---@return number[]
function matrix.list(m) end

---@param m Cells
---@param positions Cells the rows to take, in that order
---@return Matrix
function matrix.rows(m, positions) end

---@param m Cells
---@param position integer
---@return Matrix
function matrix.column(m, position) end

---A column of the positions of the cells that are not 0.
---@param m Cells
---@return Matrix
function matrix.find(m) end

---@param m Cells
---@return Matrix
function matrix.transpose(m) end

---Raises the cells that are below `limit` to it.
---@param m Cells
---@param limit Cells
---@return Matrix
function matrix.at_least(m, limit) end

---Lowers the cells that are above `limit` to it.
---@param m Cells
---@param limit Cells
---@return Matrix
function matrix.at_most(m, limit) end

---1 where a cell is above `limit`, and 0 elsewhere, also for NaN.
---@param m Cells
---@param limit Cells
---@return Matrix
function matrix.above(m, limit) end

---1 where a cell is below `limit`, and 0 elsewhere, also for NaN.
---@param m Cells
---@param limit Cells
---@return Matrix
function matrix.below(m, limit) end

---@param m Cells
---@return Matrix
function matrix.abs(m) end

---@param m Cells
---@return Matrix
function matrix.floor(m) end

---@param m Cells
---@return Matrix
function matrix.sqrt(m) end

---@param m Cells
---@return Matrix
function matrix.exp(m) end

---@param m Cells
---@return Matrix
function matrix.log(m) end

---Looks each cell up in a function's table, whose values are for 0, `step`, 2 * `step` and so on.
---It draws straight lines between the values, and holds the first and the last beyond the ends.
---@param m Cells
---@param curve Cells
---@param step number
---@return Matrix
function matrix.interpolate(m, curve, step) end

---@param m Cells
---@return number
function matrix.sum(m) end

---@param m Cells
---@return Matrix # one row
function matrix.column_sums(m) end

---@param m Cells
---@return number
function matrix.mean(m) end

---@param m Cells
---@return number least of the cells that are not NaN
---@return integer position
function matrix.min(m) end

---@param m Cells
---@return number greatest of the cells that are not NaN
---@return integer position
function matrix.max(m) end

---A column of the cells from least to greatest, with NaN last.
---@param m Cells
---@return Matrix
function matrix.sorted(m) end

---The matrix product.
---@param a Cells
---@param b Cells
---@return Matrix
function matrix.dot(a, b) end

---@param square Cells
---@return Matrix # a column
function matrix.diagonal(square) end

---@param square Cells
---@param addend Cells one number, or one for each row
---@return Matrix
function matrix.add_diagonal(square, addend) end

---The lower triangular L for which L Lᵀ is the symmetric matrix. It is an error if there is none.
---@param symmetric Cells
---@return Matrix
function matrix.cholesky(symmetric) end

---The X for which L X = B.
---@param l Cells lower triangular
---@param b Cells
---@return Matrix
function matrix.solve_lower(l, b) end

---The X for which Lᵀ X = B.
---@param l Cells lower triangular
---@param b Cells
---@return Matrix
function matrix.solve_transposed(l, b) end

---The distance from each row of `a`, down the result, to each row of `b`, across it.
---@param a Cells a point in each row, with any number of coordinates
---@param b Cells
---@return Matrix
function matrix.distances(a, b) end

---Chooses up to `count` rows. The first has the greatest weight. Each later one has the greatest
---product of its weight and its distance from the rows already chosen.
---@param points Cells a point in each row
---@param count integer
---@param weights Cells one for each row
---@return Matrix # a column of positions
function matrix.spread_out(points, count, weights) end
