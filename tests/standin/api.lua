-- BizHawk's Lua API, as far as a bridge could want it, awkward behaviour included.
-- Every misuse that BizHawk would pass over with a console line prints "Warning:".
-- luacheck: std lua54, max line length 100
local core = require("core")
local machine = require("machine")

local function warn(format, ...)
    print("Warning: " .. format:format(...))
end

local function domain_or_current(name)
    if machine.system == "NULL" then
        error("NullHawk does not implement memory domains")
    end
    for _, domain in ipairs(machine.domains) do
        if domain.name == name then
            return domain
        end
    end
    if name and name ~= "" then
        warn("unable to find domain %s, falling back to current", name)
    end
    return machine.current
end

local function checked(name, address, length)
    local domain = domain_or_current(name)
    assert(math.type(address) == "integer" and math.type(length) == "integer", "invalid arguments")
    if address + length > domain.size then
        warn("%d bytes at %d are outside %s", length, address, domain.name)
    end
    return domain
end

local function memory_library(profile)
    local function read(address, length, name)
        return checked(name, address, length):read(address, length)
    end
    local function write(address, data, name)
        checked(name, address, #data):write(address, data)
    end
    return {
        getmemorydomainlist = function()
            domain_or_current()
            local names = {}
            for index, domain in ipairs(machine.domains) do
                names[index - 1] = domain.name
            end
            return names
        end,
        getmemorydomainsize = function(name) return domain_or_current(name).size & 0xFFFFFFFF end,
        getcurrentmemorydomain = function() return domain_or_current().name end,
        read_bytes_as_array = function(...)
            local data, bytes = read(...), {}
            for index = 1, #data do
                bytes[index] = data:byte(index)
            end
            return bytes
        end,
        write_bytes_as_array = function(address, bytes, name)
            local data = {}
            for _, value in pairs(bytes) do
                assert(math.type(value) == "integer", "specified cast is not valid")
                data[#data + 1] = string.char(value & 0xFF)
            end
            write(address, table.concat(data), name)
        end,
        read_bytes_as_binary_string = profile.binary and read or nil,
        write_bytes_as_binary_string = profile.binary and write or nil,
    }
end

local function savestate_library(host, profile)
    local function result(value)
        if profile.results then
            return value
        end
    end
    local function slot_path(slot)
        assert(slot >= 0 and slot <= 10, "saveslots are 1 through 10")
        if slot == 0 then
            warn("pass 10 for slot 10, not 0")
        end
        return host.slot_path(slot)
    end
    -- If the load raises, the flag stays set.
    local function load(path)
        host.suppressed = true
        local loaded = host.load_state(path)
        host.suppressed = false
        return result(loaded)
    end
    return {
        save = function(path, quiet)
            print(("Saved%s: %s"):format(quiet and " quietly" or "", path))
            return result(host.save_state(path))
        end,
        saveslot = function(slot) return result(host.save_state(slot_path(slot))) end,
        load = load,
        loadslot = function(slot) return load(slot_path(slot)) end,
    }
end

local function joypad_library(host)
    local function each_button(player, visit)
        local prefix = player and ("P%d "):format(player) or ""
        for name in pairs(machine.buttons) do
            if name:sub(1, #prefix) == prefix then
                visit(name, name:sub(#prefix + 1))
            end
        end
    end
    return {
        get = function(player)
            local pad = {}
            each_button(player, function(full, name) pad[name] = host.overrides[full] or false end)
            pad["Light Sensor"] = machine.system == "GBA" and 0 or nil
            return pad
        end,
        set = function(buttons, player)
            each_button(player, function(full, name) host.overrides[full] = buttons[name] end)
        end,
    }
end

-- NLua's way into .NET, as far as the open windows.
local function luanet_library(host)
    local function window(class, prefix)
        return {GetType = function() return {FullName = "BizHawk.Client.EmuHawk." .. class} end,
            SaveStatePrefix = prefix}
    end
    local function enumerator()
        local left = {window("LuaConsole"), window("MainForm", host.slot_prefix)}
        return {MoveNext = function(self)
            self.Current = table.remove(left, 1)
            return self.Current ~= nil
        end}
    end
    local types = {}
    return {
        load_assembly = function(name)
            types[name .. ".Application"] = {OpenForms = {GetEnumerator = enumerator}}
        end,
        import_type = function(name) return types[name] end,
    }
end

local function libraries(host, profile)
    return {
        luanet = profile.luanet and luanet_library(host) or nil,
        tastudio = {engaged = function() return host.tastudio end},
        memory = memory_library(profile),
        savestate = savestate_library(host, profile),
        joypad = joypad_library(host),
        mainmemory = {
            getname = function() return domain_or_current() and machine.domains[1].name end,
        },
        emu = {
            yield = function() coroutine.yield("yield") end,
            frameadvance = function() coroutine.yield("frame") end,
            framecount = function() return machine.frame end,
            getsystemid = function() return machine.system end,
        },
        client = {
            pause = function() host.paused = true end,
            unpause = function() host.paused = false end,
            ispaused = function() return host.paused end,
            getversion = function() return profile.version end,
            getconfig = profile.config and function() return host.config end or nil,
            reboot_core = function()
                if machine.system ~= "NULL" then
                    machine.reboot()
                end
            end,
            screenshot = function(path) core.screenshot(path or host.screenshot_path()) end,
        },
        gameinfo = {
            getromname = function() return machine.name end,
            getromhash = function() return machine.hash end,
        },
        gui = {addmessage = function(text) print("Message: " .. text) end},
        event = {
            onexit = function(callback) table.insert(host.events.exit, callback) end,
            onloadstate = function(callback) table.insert(host.events.load, callback) end,
        },
    }
end

-- The globals of a new script.
return function(host, profile)
    local globals = setmetatable(libraries(host, profile), {__index = _G})
    for _, library in pairs(globals) do
        for name, call in pairs(library) do
            library[name] = core.userdata({__call = function(_, ...) return call(...) end})
        end
    end
    -- Windows has the C module alone.
    globals.require = function(name)
        if name ~= "socket.core" or not profile.luasocket then
            error(("module '%s' not found"):format(name))
        end
        return require(name)
    end
    return globals
end
