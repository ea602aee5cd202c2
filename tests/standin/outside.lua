-- The tests' own way in, past the script: the person at the keyboard, and the truth about memory.
-- It takes the datagrams of tests/rig/client.py, so one client serves both emulators.
-- luacheck: std lua54, max line length 100
local machine = require("machine")
local socket = require("socket")

local HEX = {}
for byte = 0, 255 do
    HEX[string.char(byte)] = (" %02X"):format(byte)
end

local function open(port)
    local udp = assert(socket.udp4())
    assert(udp:setsockname("127.0.0.1", port))
    udp:settimeout(0)
    return udp
end

-- The bytes from `address` up to the first that is not backed by memory.
local function backed(domain, address, length)
    local count = 0
    if domain then
        domain:walk(address, length, function(offset, run, piece)
            count = count + (piece and offset == count and run or 0)
        end)
    end
    return count
end

local function read(domain, text)
    local hex, length = text:match("(%x+) (%d+)")
    local address = tonumber(hex, 16)
    local count = backed(domain, address, tonumber(length))
    return hex .. (count > 0 and domain:read(address, count):gsub(".", HEX) or " -1")
end

local function write(domain, text)
    local hex, bytes = text:match("(%x+)(.*)")
    local address = tonumber(hex, 16)
    local data = bytes:gsub(" (%x%x)", function(byte) return string.char(tonumber(byte, 16)) end)
    local count = backed(domain, address, #data)
    if count > 0 then
        domain:write(address, data:sub(1, count))
    end
    return ("%s %d"):format(hex, count)
end

local function commands(host)
    return {
        READ_CORE_MEMORY = function(text) return read(machine.bus, text) end,
        READ_CORE_RAM = function(text) return read(machine.domains[1], text) end,
        WRITE_CORE_MEMORY = function(text) return write(machine.bus, text) end,
        WRITE_CORE_RAM = function(text) write(machine.domains[1], text) end,
        GET_STATUS = function()
            return machine.system == "NULL" and "CONTENTLESS" or
                ("%s %s,%s"):format(host.paused and "PAUSED" or "PLAYING", machine.system,
                    machine.name)
        end,
        VERSION = function() return host.version end,
        FRAMECOUNT = function() return machine.frame end,
        SLOT = function() return host.config.SaveSlot end,
        PAUSE_TOGGLE = function() host.paused = not host.paused end,
        FRAMEADVANCE = function() host.paused, host.advance = true, true end,
        RESET = function() host.reboot() end,
        SAVE_STATE = function() host.save_state(host.slot_path(host.config.SaveSlot)) end,
        LOAD_STATE = function() host.load_state(host.slot_path(host.config.SaveSlot)) end,
        STATE_SLOT_PLUS = function() host.config.SaveSlot = host.config.SaveSlot % 10 + 1 end,
        CLICK_OK = function() host.clicked = "OK" end,
        CLICK_CANCEL = function() host.clicked = "Cancel" end,
        BIOS_TOGGLE = function() host.bios = not host.bios end, -- a sync setting
        TASTUDIO_TOGGLE = function() host.tastudio = not host.tastudio end,
        OPEN_ROM = function() host.open_rom() end,
    }
end

-- Returns the function that serves what has arrived.
return function(host, port, pad_port)
    local udp, pads, known = open(port), {}, commands(host)
    for player = 1, #host.pads do
        pads[player] = open(pad_port + player - 1)
    end
    return function()
        for datagram, address, from in function() return udp:receivefrom() end do
            for verb, text in datagram:gmatch("([%u_]+) ?([^\n]*)") do
                local reply = assert(known[verb], verb)(text)
                if reply then
                    udp:sendto(verb == "VERSION" and reply or verb .. " " .. reply, address, from)
                end
            end
        end
        for player, pad in ipairs(pads) do
            for datagram in function() return pad:receive() end do
                local button, down = string.unpack("<i4I2", datagram, 13)
                host.pads[player] = host.pads[player] & ~(1 << button) | down << button
            end
        end
    end
end
