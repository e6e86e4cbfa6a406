-- SPDX-License-Identifier: GPL-2.0
-- Work for the interpreter, its compiler, its collector and its libraries.

local function fibonacci(n)
	if n < 2 then return n end
	return fibonacci(n - 1) + fibonacci(n - 2)
end

local function sort_numbers(count)
	local numbers, seed = {}, 1
	for i = 1, count do
		seed = (seed * 75 + 74) & 0xffff
		numbers[i] = seed
	end
	table.sort(numbers, function(a, b) return a < b end)
	return numbers[count >> 1]
end

local function count_words(text)
	local counts, distinct = {}, 0
	for word in text:gmatch("%a+") do
		if not counts[word] then distinct = distinct + 1 end
		counts[word] = (counts[word] or 0) + 1
	end
	return distinct
end

local function compile(source, times)
	for _ = 1, times do assert(load(source)) end
	return times
end

local source = assert(io.open(arg[0])):read("a")
print(fibonacci(27), sort_numbers(20000), count_words(source:rep(400)), compile(source, 300))
