-- The zip container of a state.
-- luacheck: std lua54, max line length 100
local core = require("core")

local STORED, DEFLATED = 0, 8
local FIRST_DAY = 0x21
local zip = {}

-- Each member is {name, data, stored = true not to deflate it}.
function zip.pack(members)
    local body, directory = "", ""
    for _, member in ipairs(members) do
        local name, data = table.unpack(member)
        local packed = member.stored and data or core.deflate(data)
        local shared = string.pack("<I2I2I2I2I2I4I4I4I2I2", 20, 0,
            member.stored and STORED or DEFLATED, 0, FIRST_DAY, core.crc32(data), #packed, #data,
            #name, 0)
        directory = directory .. "PK\1\2\20\0" .. shared ..
            string.pack("<I2I2I2I4I4", 0, 0, 0, 0, #body) .. name
        body = body .. "PK\3\4" .. shared .. name .. packed
    end
    return body .. directory .. "PK\5\6" ..
        string.pack("<I4I2I2I4I4I2", 0, #members, #members, #directory, #body, 0)
end

-- The members by their names up to the first dot. Raises if `data` is no whole zip.
function zip.unpack(data)
    local members = {}
    local count, _, at = string.unpack("<I2I4I4", data, data:match("^PK\3\4.*PK\5\6......()"))
    assert(data:find("^PK\1\2", at + 1), "no directory")
    for _ = 1, count do
        local method, packed_size, size, name_size, extra, comment, start, name_at =
            string.unpack("<I2 xxxxxxxx I4I4I2I2I2 xxxxxxxx I4", data, at + 11)
        local own_name, own_extra, after = string.unpack("<I2I2", data, start + 27)
        local packed = string.unpack("c" .. packed_size, data, after + own_name + own_extra)
        local name = data:sub(name_at, name_at + name_size - 1)
        members[name:match("^[^.]*")] = method == STORED and packed or core.inflate(packed, size)
        at = name_at - 1 + name_size + extra + comment
    end
    return members
end

return zip
