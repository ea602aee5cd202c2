-- The emufs bridge for BizHawk. Start it with: EmuHawk --lua=/absolute/path/to/bridge.lua
--
-- It listens on 127.0.0.1, on port 8766 or $BIZHAWK_PORT, and never waits for a client. Nothing
-- that it receives is evaluated. docs/dev/bizhawk.md describes the protocol.
--
-- It reads from the bottom up: each time BizHawk resumes the script, `resume` serves the
-- connections, whose requests are batches of operations on memory, input and states.
--
-- Written in the syntax of Lua 5.3; BizHawk has had that since 2.9.
-- luacheck: std lua53, max line length 100
-- luacheck: read globals client emu event gameinfo gui joypad luanet mainmemory memory savestate
-- luacheck: read globals tastudio

local GREETING = "EMUFS-BRIDGE 1\n"
local GREETING_START = "EMUFS-BRIDGE "
local GREETING_SECONDS = 5
local MAX_CLIENTS = 16
local MAX_REQUEST = 4 << 20
local MAX_BATCH_READ = 1 << 20
local MAX_PICTURE = 12 << 20
local MAX_PINNED = 1 << 16
local MAX_STEP = 600
local MAX_STATE = 256 << 20
local SECONDS_PER_CLIENT = 0.004 -- after this, its further batches wait for the next resume

-- The codes of a result.
local OK, INVALID, UNSUPPORTED, NO_GAME = 0, 1, 2, 3
local NOT_FOUND, PAST_END, READ_ONLY, FAILED = 4, 5, 6, 7
local BUSY, TOO_BIG, EXPIRED, RANGE = 8, 9, 10, 11

local pack, unpack = string.pack, string.unpack

-- Windows builds ship the C module without its Lua wrapper.
local has_socket, socket = pcall(require, "socket.core")
if not has_socket then
    print("emufs: LuaSocket is missing. On Linux, install the package lua-socket. On Windows, " ..
        "use BizHawk 2.9.1 or later, and see that Lua\\socket\\core.dll is in its folder.")
    print("emufs: " .. tostring(socket):match("[^\n]*"))
    return
end

local function fail(code, format, ...)
    error({code = code, text = format:format(...)}, 0)
end

-- Returns a function that takes the next fields of `body`, and one that says whether any are left.
local function fields(body)
    local at = 1
    local function advance(ok, ...)
        if not ok then
            fail(INVALID, "the request is cut short")
        end
        at = select(-1, ...)
        return ...
    end
    return function(format) return advance(pcall(unpack, "<" .. format, body, at)) end,
        function() return at <= #body end
end

-- The booleans as a number, the first being its lowest bit.
local function bits(...)
    local number = 0
    for index, set in ipairs({...}) do
        number = number | (set and 1 << (index - 1) or 0)
    end
    return number
end

-- The game ----------------------------------------------------------------------------------------

local BUS_NAMES = {"System Bus", "M68K BUS", "ARM9 System Bus"}

-- On these parts of the bus, a write to `rom` would switch banks under the running game, and
-- `registers` need not read back what was written. Each range is {first, one past the last}.
local GAME_BOY_BUS = {rom = {{0, 0x8000}}, registers = {{0xFF00, 0xFF80}}}
local BUSES = {
    GB = GAME_BOY_BUS,
    GBC = GAME_BOY_BUS,
    GBA = {rom = {{0, 0x4000}, {0x8000000, 0xE000000}}, registers = {{0x4000000, 0x4000400}}},
    NES = {rom = {{0x8000, 0x10000}}, registers = {{0x2000, 0x4020}}},
    SNES = {registers = {{0x2100, 0x4400}}},
}

local clients = {}
local game = {} -- system, name, hash, and once asked for, domains
local holds = {} -- player -> {mask, names, owner}
local presses = {} -- player -> {full name -> boolean}, for the next frame only
local loads = 0

-- Another script can change the ROM without this one being restarted.
local function notice_game()
    local system, name, hash = emu.getsystemid(), gameinfo.getromname(), gameinfo.getromhash()
    if system ~= game.system or name ~= game.name or hash ~= game.hash then
        game = {system = system, name = name, hash = hash}
        holds, presses = {}, {}
        for _, peer in ipairs(clients) do
            peer.pins = {}
        end
    end
end

local function has_game()
    return game.system ~= "NULL"
end

local function require_game()
    if not has_game() then
        fail(NO_GAME, "no game is loaded; load one in BizHawk")
    end
end

-- A Super Game Boy runs on a core of either console, and has that one's bus.
local function console_of(bus)
    if game.system == "SGB" then
        return bus.size == 0x10000 and "GB" or "SNES"
    end
    return game.system
end

local function domains()
    if not game.domains then
        local found = {list = {}, named = {}}
        local names = memory.getmemorydomainlist()
        local index = names[0] and 0 or 1
        while names[index] do
            local domain = {name = names[index], size = memory.getmemorydomainsize(names[index])}
            -- Sizes are cut to 32 bits, and only a bus is that large.
            if domain.size == 0 and domain.name:lower():find("bus") then
                domain.size = 1 << 32
            end
            found.list[#found.list + 1] = domain
            found.named[domain.name] = found.named[domain.name] or domain
            index = index + 1
        end
        for _, name in ipairs(BUS_NAMES) do
            found.bus = found.bus or found.named[name]
        end
        found.main = found.named[mainmemory.getname()]
        if found.bus then
            local parts = BUSES[console_of(found.bus)] or {}
            found.bus.rom, found.bus.registers = parts.rom, parts.registers
        end
        game.domains = found
    end
    return game.domains
end

-- Memory ------------------------------------------------------------------------------------------

local BUS, MAIN, CURRENT = 0, 1, 2
local BINARY_STRINGS = memory.read_bytes_as_binary_string ~= nil
local TABLE_PIECE = 4096 -- without those, the bytes in one call
local GUARD = 0 -- as the mask of a pin

-- BizHawk would fall back to the current domain, so no name reaches it unless it has listed it.
local function find_domain(kind, name)
    require_game()
    local all = domains()
    if kind == BUS then
        return all.bus or fail(UNSUPPORTED, "this core has no system bus; use ram or regions/")
    elseif kind == MAIN then
        return all.main or fail(UNSUPPORTED, "this core has no main memory; use regions/")
    elseif kind == CURRENT then
        name = memory.getcurrentmemorydomain()
    end
    if not all.named[name] then
        local names = {}
        for index, domain in ipairs(all.list) do
            names[index] = domain.name
        end
        fail(NOT_FOUND, "unknown memory domain: %s; this game has: %s", name,
            table.concat(names, ", "))
    end
    return all.named[name]
end

local function peek(domain, address, length)
    if length == 0 then
        return ""
    elseif BINARY_STRINGS then
        return memory.read_bytes_as_binary_string(address, length, domain.name)
    end
    local pieces = {}
    for at = 0, length - 1, TABLE_PIECE do
        local count = math.min(TABLE_PIECE, length - at)
        local bytes = memory.read_bytes_as_array(address + at, count, domain.name)
        pieces[#pieces + 1] = string.char(table.unpack(bytes, 1, count))
    end
    return table.concat(pieces)
end

local function poke(domain, address, data)
    if #data > 0 and memory.write_bytes_as_binary_string ~= nil then
        memory.write_bytes_as_binary_string(address, data, domain.name)
        return
    end
    for at = 0, #data - 1, TABLE_PIECE do
        memory.write_bytes_as_array(address + at, {data:byte(at + 1, at + TABLE_PIECE)},
            domain.name)
    end
end

-- How many of `length` bytes lie before the first of `ranges` that they meet.
local function clear_of(ranges, address, length)
    for _, range in ipairs(ranges or {}) do
        if address < range[2] then
            length = math.min(length, math.max(range[1] - address, 0))
        end
    end
    return length
end

-- How many of `length` bytes may be read or written, and why no more.
local function reach(domain, address, length, writing)
    local inside = math.min(length, math.max(domain.size - address, 0))
    local allowed = writing and clear_of(domain.rom, address, inside) or inside
    return allowed, allowed < inside and READ_ONLY or inside < length and PAST_END or OK
end

local function fail_short(stop, domain, address, length, done)
    if stop == PAST_END then
        fail(stop, "%d byte(s) at 0x%X pass the end of %s, which has 0x%X bytes", length, address,
            domain.name, domain.size)
    end
    fail(stop, "0x%X in %s %s; %d byte(s) were written", address + done, domain.name,
        stop == READ_ONLY and "is read-only" or "did not keep the byte written to it", done)
end

local function require_reach(domain, address, length, writing)
    local allowed, stop = reach(domain, address, length, writing)
    if stop == READ_ONLY then
        fail(stop, "0x%X in %s is read-only; nothing was written", address + allowed, domain.name)
    elseif stop ~= OK then
        fail_short(stop, domain, address, length, 0)
    end
end

-- Only reading back tells whether a write was taken. Returns how much was, and why no more.
local function write_checked(domain, address, data)
    local before = peek(domain, address, #data)
    poke(domain, address, data)
    local after = peek(domain, address, #data)
    if after == data then
        return #data, OK
    end
    local function plain(index)
        return clear_of(domain.registers, address + index - 1, 1) == 1
    end
    for index = 1, #data do
        if after:byte(index) ~= data:byte(index) and plain(index) then
            -- What is reported as not written must not stay written.
            for later = index, #data do
                if after:byte(later) ~= before:byte(later) and plain(later) then
                    poke(domain, address + later - 1, before:sub(later, later))
                end
            end
            return index - 1, after:byte(index) == before:byte(index) and READ_ONLY or FAILED
        end
    end
    return #data, OK
end

local function apply_pin(pin)
    local now = peek(pin.domain, pin.address, #pin.data)
    local wanted = pin.data
    if pin.mask ~= 0xFF then
        wanted = now:gsub("()(.)", function(index, old)
            return string.char(old:byte() & ~pin.mask | pin.data:byte(index) & pin.mask)
        end)
    end
    if wanted ~= now then
        poke(pin.domain, pin.address, wanted)
    end
end

-- A pin's guards are the pointers that led to its place. Once one has moved, so has the place.
local function guards_hold(pin)
    for _, guard in ipairs(pin.guards) do
        if peek(guard.domain, guard.address, #guard.data) ~= guard.data then
            return false
        end
    end
    return true
end

local function apply_pins()
    for _, peer in ipairs(clients) do
        for _, pin in ipairs(peer.pins) do
            if guards_hold(pin) then
                apply_pin(pin)
            end
        end
    end
end

-- Input -------------------------------------------------------------------------------------------

-- The bits of a mask are libretro's buttons. Each takes the first of its names that the core has.
local MASK_ORDER = {"b", "y", "select", "start", "up", "down", "left", "right", "a", "x", "l", "r",
    "l2", "r2", "l3", "r3"}
local BUTTONS = {
    b = {"B", "B1", "II", "Button", "Trigger"}, a = {"A", "B2", "I", "Trigger 2"},
    y = {"Y"}, x = {"X"}, select = {"Select"}, start = {"Start", "Run", "Pause", "Option"},
    up = {"Up", "D-Pad Up", "DPad U", "L_Up"},
    down = {"Down", "D-Pad Down", "DPad D", "L_Down"},
    left = {"Left", "D-Pad Left", "DPad L", "L_Left"},
    right = {"Right", "D-Pad Right", "DPad R", "L_Right"},
    l = {"L", "L1"}, r = {"R", "R1"}, l2 = {"L2", "Z"}, r2 = {"R2"}, l3 = {"L3"}, r3 = {"R3"},
}
local MEGA_DRIVE = {y = {"A"}, a = {"C"}, x = {"Y"}, l = {"X"}, r = {"Z"}, select = {"Mode"},
    l2 = {}}
local PC_ENGINE = {a = {"I", "B1"}, b = {"II", "B2"}}
local SYSTEM_BUTTONS = {
    GEN = MEGA_DRIVE, ["32X"] = MEGA_DRIVE,
    PCE = PC_ENGINE, PCECD = PC_ENGINE, SGX = PC_ENGINE, SGXCD = PC_ENGINE,
    PSX = {b = {"Cross", "X"}, a = {"Circle", "○"}, y = {"Square", "□"}, x = {"Triangle", "△"}},
    SAT = {b = {"A"}, a = {"B"}, r = {"C"}, y = {"X"}, x = {"Y"}, l = {"Z"}, l2 = {"L"},
        r2 = {"R"}},
    WSWAN = {up = {"X1"}, right = {"X2"}, down = {"X3"}, left = {"X4"}},
    VEC = {a = {"Button 1"}, b = {"Button 2"}, x = {"Button 3"}, y = {"Button 4"}},
    O2 = {b = {"F"}},
}

local function button_names(pad)
    local names = {}
    for name, value in pairs(pad) do
        if type(value) == "boolean" then
            names[#names + 1] = name
        end
    end
    table.sort(names)
    return names
end

-- Handhelds' buttons, and the console's own, have no player in their names.
local function full_name(pad, player, name)
    local prefixed = ("P%d %s"):format(player, name)
    if type(pad[prefixed]) == "boolean" then
        return prefixed
    end
    return player == 1 and type(pad[name]) == "boolean" and name or nil
end

local function fail_button(code, pad, player, name)
    fail(code, "pad %d of this core has no button \"%s\"; the core has: %s", player, name,
        table.concat(button_names(pad), ", "))
end

local function find_button(pad, player, button)
    for _, name in ipairs((SYSTEM_BUTTONS[game.system] or {})[button] or BUTTONS[button]) do
        local found = full_name(pad, player, name) or full_name(pad, player, "RetroPad " .. name)
        if found then
            return found
        end
    end
    fail_button(UNSUPPORTED, pad, player, button)
end

local function names_of_mask(player, mask)
    local pad, names = joypad.get(), {}
    for index, button in ipairs(MASK_ORDER) do
        if mask >> (index - 1) & 1 == 1 then
            names[find_button(pad, player, button)] = true
        end
    end
    return names
end

local overriding = false

-- A call without a player replaces every earlier one, other scripts' too, so none is made idly.
local function apply_input()
    local buttons = {}
    for _, hold in pairs(holds) do
        for name in pairs(hold.names) do
            buttons[name] = true
        end
    end
    for _, press in pairs(presses) do
        for name, down in pairs(press) do
            buttons[name] = down
        end
    end
    if overriding or next(buttons) then
        joypad.set(buttons)
    end
    overriding = next(buttons) ~= nil
end

-- States and pictures -----------------------------------------------------------------------------

local SELECTED, NO_SLOT = 0xFFFF, 0xFFFE
local own_slot = 1 -- for a BizHawk that does not show its configuration
local confirms_saves = BINARY_STRINGS -- both are of 2.11; the first save settles it

local function selected_slot()
    local ok, slot = pcall(function() return math.tointeger(client.getconfig().SaveSlot) end)
    return ok and slot or own_slot
end

local function checked_slot(slot)
    if slot < 0 or slot > 10 then
        fail(RANGE, "BizHawk's slots are 1 to 10 (0 is another name for 10), not %d", slot)
    end
    return slot == 0 and 10 or slot
end

local function read_file(path, limit)
    local file = io.open(path, "rb")
    if not file then
        return nil
    end
    local data = file:read(limit)
    file:close()
    return data or ""
end

local function is_picture(start)
    return start:find("^\x89PNG") or start:find("^\xFF\xD8")
end

-- Movies come in the same container.
local function is_state(start, path)
    return start:find("^PK") and start:find("BizState", 1, true) and
        not path:lower():find("%.bk2$") and not path:lower():find("%.tasproj$")
end

-- BizHawk overwrites whatever is there, a ROM or a battery save included.
local function require_replaceable(path, is_same_kind, kind)
    local start = read_file(path, 4096)
    if not start then
        return
    elseif start ~= "" and not is_same_kind(start, path) then
        fail(INVALID, "%s exists and is not %s; choose another path", path, kind)
    end
    local file, why = io.open(path, "r+b")
    if not file then
        fail(FAILED, "cannot replace %s", why)
    end
    file:close()
end

-- A load that raises, as that of a movie can, leaves BizHawk with all scripts suspended.
local function require_state(path)
    local start = read_file(path, 4096)
    if not start then
        fail(NOT_FOUND, "there is no readable file %s on BizHawk's machine", path)
    elseif not is_state(start, path) then
        fail(INVALID, "%s is not a BizHawk state", path)
    end
end

local function take_picture(path, wanted)
    client.screenshot(path)
    local data = read_file(path, wanted and MAX_PICTURE + 1 or 8)
    if not data or not is_picture(data) then
        fail(FAILED, "BizHawk wrote no picture to %s", path)
    elseif #data > MAX_PICTURE then
        fail(TOO_BIG, "the picture is larger than %d bytes", MAX_PICTURE)
    end
    return wanted and data or ""
end

-- What a state says of its origin -----------------------------------------------------------------
-- A state is a zip. Lua cannot inflate, so the client gets two members as they lie, and judges.

local UNKNOWN, ABSENT = pack("<Bs4", 0, ""), pack("<Bs4", 1, "")
local FORM_OF_METHOD = {[0] = 2, [8] = 3} -- stored, deflated
local MAX_MEMBER = 1 << 16
local MAX_ZIP_END = 22 + 0xFFFF -- the last record, with the longest comment

local function read_at(file, offset, count)
    assert(count <= MAX_ZIP_END and file:seek("set", offset))
    local data = file:read(count)
    assert(#data == count)
    return data
end

-- The entries by their names without folder and extension. Raises on what is not a zip.
local function zip_entries(file)
    local size = file:seek("end")
    local tail = read_at(file, math.max(size - MAX_ZIP_END, 0), math.min(size, MAX_ZIP_END))
    local count, length, offset = unpack("<I2I4I4", tail, (assert(tail:match("^.*PK\5\6......()"))))
    local directory, at, entries = read_at(file, offset, length), 1, {}
    for _ = 1, count do
        local mark, method, packed, name_length, extra, comment, start, name_at =
            unpack("<c4 xxxxxx I2 xxxxxxxx I4 xxxx I2I2I2 xxxxxxxx I4", directory, at)
        assert(mark == "PK\1\2" and name_length < 256)
        local name = directory:sub(name_at, name_at + name_length - 1)
        entries[name:gsub("^.*[/\\]", ""):match("^[^.]*")] =
            {name = name, form = FORM_OF_METHOD[method], packed = packed, start = start}
        at = name_at + name_length + extra + comment
    end
    return entries
end

local function zip_member(file, entry)
    if not entry then
        return ABSENT
    elseif not entry.form or entry.packed > MAX_MEMBER or entry.name:find("%.zst$") then
        return UNKNOWN
    end
    local name_length, extra = unpack("<I2I2", read_at(file, entry.start + 26, 4))
    local data = read_at(file, entry.start + 30 + name_length + extra, entry.packed)
    return pack("<Bs4", entry.form, data)
end

-- The members that hold the release and the sync settings, or nil if there is no whole state.
local function origin_of(path)
    local file = io.open(path, "rb")
    if not file then
        return nil
    end
    local ok, origin = pcall(function()
        local entries = zip_entries(file)
        assert(entries["BizState 1"])
        return zip_member(file, entries.BizVersion) .. zip_member(file, entries.SyncSettings)
    end)
    file:close()
    return ok and origin or nil
end

-- No call gives the sync settings, or tells a developer build. A state shows both, and is saved
-- anew each time because the menu changes the settings unseen.
local function running_origin()
    local named, scratch = pcall(os.tmpname)
    if not named then
        return nil
    end
    pcall(savestate.save, scratch, true)
    local origin = origin_of(scratch)
    os.remove(scratch)
    return origin
end

-- The start of each slot's path, or nil. The Lua API lacks it, so the main window is asked.
local function slot_prefix()
    local ok, prefix = pcall(function()
        luanet.load_assembly("System.Windows.Forms")
        local application = luanet.import_type("System.Windows.Forms.Application")
        local windows = application.OpenForms:GetEnumerator()
        while windows:MoveNext() do
            if windows.Current:GetType().FullName == "BizHawk.Client.EmuHawk.MainForm" then
                return windows.Current:SaveStatePrefix()
            end
        end
    end)
    return ok and type(prefix) == "string" and prefix or nil
end

local function slot_path(slot)
    local prefix = slot_prefix()
    return prefix and ("%s.QuickSave%d.State"):format(prefix, slot % 10)
end

-- Operations --------------------------------------------------------------------------------------
-- Each takes the reader of its fields, whether more are left, and its batch. It returns its result.

local stepping -- the batch that is waiting for frames, if any

local function op_info()
    local flags = bits(has_game(), client.ispaused(), confirms_saves, BINARY_STRINGS)
    return pack("<BBI4s2s2s2s2", flags, selected_slot(), emu.framecount() & 0xFFFFFFFF,
        client.getversion ~= nil and client.getversion() or "", game.system, game.name, game.hash)
end

local function op_domains()
    if not has_game() then
        return ""
    end
    local all, current, out = domains(), memory.getcurrentmemorydomain(), {}
    for index, domain in ipairs(all.list) do
        local roles = bits(domain == all.bus, domain == all.main, domain.name == current)
        out[index] = pack("<BI8s2", roles, domain.size, domain.name)
    end
    return table.concat(out)
end

-- Returns the domain, the address, and whether all or nothing is asked for. If it is not, missing
-- memory makes a short result rather than a failure: the fourth value is then its code.
local function locate(take)
    local kind, name, address, whole = take("Bs2I4B")
    if whole == 0 and not has_game() then
        return nil, address, false, NO_GAME
    elseif whole == 0 and kind == BUS and not domains().bus then
        return nil, address, false, UNSUPPORTED
    end
    return find_domain(kind, name), address, whole ~= 0
end

local function op_read(take, _, batch)
    local domain, address, whole, missing = locate(take)
    if missing then
        return pack("B", missing)
    end
    local length = take("I4")
    batch.read = batch.read + length
    if batch.read > MAX_BATCH_READ then
        fail(TOO_BIG, "a batch reads at most %d bytes", MAX_BATCH_READ)
    elseif whole then
        require_reach(domain, address, length, false)
    end
    local allowed, stop = reach(domain, address, length, false)
    return pack("B", stop) .. peek(domain, address, allowed)
end

local function op_write(take)
    local domain, address, whole, missing = locate(take)
    if missing then
        return pack("<BI4", missing, 0)
    end
    local data = take("s4")
    if whole then
        require_reach(domain, address, #data, true)
    end
    local allowed, stop = reach(domain, address, #data, true)
    local done, refusal = write_checked(domain, address, data:sub(1, allowed))
    if whole and refusal ~= OK then
        fail_short(refusal, domain, address, #data, done)
    end
    return pack("<BI4", refusal ~= OK and refusal or stop, done)
end

local function set_paused(paused)
    if paused then
        client.pause()
    else
        client.unpause()
    end
end

local function require_control()
    require_game()
    if stepping then
        fail(BUSY, "another client is stepping the game; try again")
    end
end

local function op_pause(take)
    local paused = take("B") ~= 0
    require_control()
    local was = client.ispaused()
    set_paused(paused)
    if client.ispaused() ~= paused then
        fail(FAILED, "BizHawk did not %s", paused and "pause" or "resume")
    end
    return pack("B", bits(was))
end

-- Its result comes from watch_step.
local function op_step(take, _, batch)
    local frames, continuing = take("I4B")
    require_control()
    if frames > MAX_STEP then
        fail(RANGE, "one step runs at most %d frames", MAX_STEP)
    elseif continuing ~= 0 and not client.ispaused() then
        fail(BUSY, "someone else resumed the game")
    end
    batch.step = {left = frames, frame = emu.framecount(), loads = loads, game = game}
    stepping = batch
end

local function op_reset()
    require_control()
    local paused, frame = client.ispaused(), emu.framecount()
    client.reboot_core()
    game.domains = nil
    notice_game()
    set_paused(paused)
    if frame ~= 0 and emu.framecount() == frame then
        fail(FAILED, "BizHawk did not reboot the core; close TAStudio if it is open")
    end
    return ""
end

local function state_target(take)
    local slot, path = take("I2s2")
    require_control()
    if path ~= "" then
        return nil, path
    end
    return checked_slot(slot == SELECTED and selected_slot() or slot)
end

local function op_save(take)
    local slot, path = state_target(take)
    local result
    if slot then
        result = savestate.saveslot(slot)
    else
        require_replaceable(path, is_state, "a BizHawk state")
        result = savestate.save(path)
    end
    confirms_saves = result ~= nil
    if result == false or (path and not result and (read_file(path, 1) or "") == "") then
        fail(FAILED, "BizHawk could not save to %s; see that the folder exists and is writable",
            path or "slot " .. slot)
    end
    return ""
end

-- Older builds return nothing, but all of them raise the event only after a load that worked.
local function op_load(take)
    local slot, path = state_target(take)
    local before, paused = loads, client.ispaused()
    local result
    if slot then
        result = savestate.loadslot(slot)
    else
        require_state(path)
        result = savestate.load(path)
    end
    set_paused(paused)
    if result or (result == nil and loads > before) then
        return ""
    elseif slot then
        fail(NOT_FOUND, "slot %d holds no state that BizHawk can load; save one first", slot)
    end
    fail(FAILED, "BizHawk could not load %s; it is damaged, or of another core or release", path)
end

local function op_examine(take)
    local slot, path = state_target(take)
    if path then
        require_state(path)
    end
    -- TAStudio loads no file, and would take the trial save for one of its own.
    if tastudio ~= nil and tastudio.engaged() then
        return UNKNOWN:rep(4)
    end
    path = path or slot_path(slot)
    local its = path and origin_of(path)
    local ours = its and running_origin()
    return ours and its .. ours or UNKNOWN:rep(4)
end

local function op_slot_files()
    require_game()
    return slot_prefix() or fail(NOT_FOUND, "this BizHawk does not show where its slots lie, so " ..
        "one of another release or core opens a dialog; load such states by path")
end

local function slot_file(slot)
    return slot_path(slot) or fail(UNSUPPORTED, "this BizHawk does not show where its slots lie")
end

local function op_occupied()
    require_game()
    local slots = {}
    for slot = 1, 10 do
        if read_file(slot_file(slot), 0) then
            slots[#slots + 1] = slot
        end
    end
    return string.char(table.unpack(slots))
end

-- The client may be on another machine, so a state travels in pieces, through a scratch file.
local function drop_scratch(peer)
    if peer.scratch then
        os.remove(peer.scratch)
        peer.scratch = nil
    end
end

local function open_scratch(peer, mode)
    local path = peer.scratch or fail(FAILED, "the connection was lost while a state was moved")
    local file, why = io.open(path, mode)
    return file or fail(FAILED, "cannot use %s", why)
end

local function append_scratch(peer, data)
    local file = open_scratch(peer, "ab")
    local fits = file:seek("end") + #data <= MAX_STATE
    local written = fits and file:write(data)
    local closed = file:close()
    if not fits then
        fail(TOO_BIG, "a state holds at most %d bytes", MAX_STATE)
    elseif not written or not closed then
        fail(FAILED, "cannot write %s on BizHawk's machine; its disk may be full", peer.scratch)
    end
end

local function op_new_scratch(take, _, batch)
    local slot, data = take("I2"), ""
    require_game()
    if slot ~= NO_SLOT then
        data = read_file(slot_file(checked_slot(slot)), "a") or
            fail(NOT_FOUND, "slot %d is empty", slot)
    end
    drop_scratch(batch.peer)
    batch.peer.scratch = os.tmpname()
    append_scratch(batch.peer, data)
    return batch.peer.scratch
end

local function op_append_scratch(take, _, batch)
    append_scratch(batch.peer, (take("s4")))
    return ""
end

local function op_read_scratch(take, _, batch)
    local offset = take("I4")
    if batch.read > 0 then
        fail(TOO_BIG, "a batch reads at most %d bytes", MAX_BATCH_READ)
    end
    batch.read = MAX_BATCH_READ
    local file = open_scratch(batch.peer, "rb")
    file:seek("set", offset)
    local data, why = file:read(MAX_BATCH_READ)
    file:close()
    return why and fail(FAILED, "cannot read the state: %s", why) or data or ""
end

local function op_drop_scratch(_, _, batch)
    drop_scratch(batch.peer)
    return ""
end

local function op_slot(take)
    local number, relative = take("i4B")
    require_game()
    own_slot = checked_slot(relative ~= 0 and selected_slot() + number or number)
    pcall(function() client.getconfig().SaveSlot = own_slot end)
    if selected_slot() ~= own_slot then
        fail(FAILED, "BizHawk did not select slot %d", own_slot)
    end
    return ""
end

local function op_screenshot(take)
    local wanted, path = take("Bs2")
    require_game()
    if path ~= "" then
        require_replaceable(path, is_picture, "a picture")
        return take_picture(path, wanted ~= 0)
    elseif wanted == 0 then
        client.screenshot()
        return ""
    end
    local scratch = os.tmpname()
    local ok, result = pcall(take_picture, scratch, true)
    os.remove(scratch)
    return ok and result or error(result, 0)
end

local function op_message(take)
    gui.addmessage((take("s2")))
    return ""
end

local function op_hold(take, _, batch)
    local player, mask = take("BI2")
    if mask == 0 then
        holds[player] = nil
    else
        require_game()
        holds[player] = {mask = mask, names = names_of_mask(player, mask), owner = batch.peer}
    end
    return ""
end

local function op_held(take)
    local hold = holds[take("B")]
    return pack("<I2", hold and hold.mask or 0)
end

local function op_press(take, more)
    require_game()
    local pad, wanted = joypad.get(), {}
    while more() do
        local player, name, down = take("Bs2B")
        local full = full_name(pad, player, name)
        wanted[player] = wanted[player] or {}
        -- To let go of a button that is not there asks for nothing.
        if full then
            wanted[player][full] = down ~= 0
        elseif down ~= 0 then
            fail_button(INVALID, pad, player, name)
        end
    end
    for player, press in pairs(wanted) do
        presses[player] = press
    end
    return ""
end

local function op_pin(take, more, batch)
    local name, hash = take("s2s2")
    local pins, guards, total = {}, {}, 0
    if more() and (name ~= game.name or hash ~= game.hash) then
        fail(NO_GAME, "the game has changed")
    end
    while more() do
        local kind, domain_name, address, mask, data = take("Bs2I4Bs4")
        local domain = find_domain(kind, domain_name)
        require_reach(domain, address, #data, mask ~= GUARD)
        total = total + math.max(#data, 16)
        if total > MAX_PINNED then
            fail(TOO_BIG, "a client pins at most %d bytes, counting 16 or more a pin", MAX_PINNED)
        end
        local pin = {domain = domain, address = address, mask = mask, data = data}
        if mask == GUARD then
            guards[#guards + 1] = pin
        else
            pin.guards, guards = guards, {}
            pins[#pins + 1] = pin
        end
    end
    batch.peer.pins = pins
    apply_pins()
    return ""
end

local function op_buttons()
    return has_game() and table.concat(button_names(joypad.get()), ", ") or ""
end

-- In the order of their numbers.
local OPERATIONS = {op_info, op_domains, op_read, op_write, op_pause, op_step, op_reset, op_save,
    op_load, op_slot, op_screenshot, op_message, op_hold, op_held, op_press, op_pin, op_buttons,
    op_examine, op_slot_files, op_occupied, op_new_scratch, op_append_scratch, op_read_scratch,
    op_drop_scratch}

-- Batches -----------------------------------------------------------------------------------------

local function clock()
    return math.floor(socket.gettime() * 1000)
end

local function send_reply(peer, id, results)
    local payload = pack("<I4i8", id, clock()) .. table.concat(results)
    peer.output[#peer.output + 1] = pack("<s4", payload)
end

local function add_result(batch, code, body)
    batch.results[#batch.results + 1] = pack("<Bs4", code, body)
    batch.failed = code ~= OK
end

local function run_operation(batch)
    local code, body = batch.take("Bs4")
    local operation = OPERATIONS[code] or fail(UNSUPPORTED, "there is no operation %d", code)
    local take, more = fields(body)
    return operation(take, more, batch)
end

-- Runs the batch to its end, to its first failure, or to a step, after which it is run again.
local function run_batch(batch)
    while not batch.failed and batch.more() do
        local ok, result = pcall(run_operation, batch)
        if stepping == batch then
            return
        elseif ok then
            add_result(batch, OK, result)
        elseif type(result) == "table" and result.code then
            add_result(batch, result.code, result.text)
        else
            add_result(batch, FAILED, "BizHawk raised: " .. tostring(result):match("[^\r\n]*"))
        end
    end
    send_reply(batch.peer, batch.id, batch.results)
end

local function start_batch(peer, payload)
    local take, more = fields(payload)
    local id, expires = take("I4i8")
    local batch = {peer = peer, id = id, take = take, more = more, results = {}, read = 0}
    -- A menu or a dialog can hold this script up until long after the client has given up.
    if expires ~= 0 and clock() > expires then
        add_result(batch, EXPIRED, "the request waited too long, and was not run")
    end
    run_batch(batch)
end

-- The user can pause at any time, so every resume of a step unpauses anew.
local function watch_step()
    while stepping do
        local batch, step, frame = stepping, stepping.step, emu.framecount()
        local ran = frame - step.frame
        local disturbed = step.loads ~= loads or step.game ~= game or ran < 0 or ran > step.left
        step.frame, step.left = frame, step.left - ran
        if not disturbed and step.left > 0 and not batch.peer.closed then
            client.unpause()
            return
        end
        client.pause()
        stepping = nil
        if disturbed or batch.peer.closed then
            add_result(batch, BUSY, "the game was loaded, rewound or changed during the step")
        else
            add_result(batch, OK, pack("<I4", frame & 0xFFFFFFFF))
        end
        run_batch(batch)
    end
end

-- Connections -------------------------------------------------------------------------------------

local function drop(peer)
    peer.closed = true
    peer.socket:close()
    drop_scratch(peer)
    for player, hold in pairs(holds) do
        if hold.owner == peer then
            holds[player] = nil
        end
    end
end

-- Exactly `count` bytes, or nil until they have all come.
local function receive(peer, count)
    local data, why, partial = peer.socket:receive(count - #peer.input)
    if data then
        data, peer.input = peer.input .. data, ""
    elseif why == "timeout" then
        peer.input = peer.input .. partial
    else
        drop(peer)
    end
    return data
end

-- Returns whether nothing is left to send.
local function flush(peer)
    while peer.output[1] and not peer.closed do
        local last, why, partial = peer.socket:send(peer.output[1], peer.sent + 1)
        if last then
            table.remove(peer.output, 1)
            peer.sent = 0
        elseif why == "timeout" then
            peer.sent = math.floor(partial)
            return false
        else
            drop(peer)
        end
    end
    return not peer.closed
end

-- A web page can make a browser connect here, but cannot choose its first bytes.
local function greet(peer)
    local line = receive(peer, #GREETING)
    local start = (line or peer.input):sub(1, #GREETING_START)
    if line == GREETING then
        peer.greeted = true
        peer.output[1] = GREETING
        send_reply(peer, 0, {})
    elseif line and start == GREETING_START then
        peer.socket:send(GREETING)
        drop(peer)
    elseif start ~= GREETING_START:sub(1, #start) or socket.gettime() > peer.greet_by then
        drop(peer)
    end
end

local function next_request(peer)
    if not peer.length then
        local header = receive(peer, 4)
        peer.length = header and unpack("<I4", header)
    end
    if not peer.length then
        return nil
    elseif peer.length < 12 or peer.length > MAX_REQUEST then
        return drop(peer)
    end
    local payload = receive(peer, peer.length)
    if payload then
        peer.length = nil
    end
    return payload
end

-- A client that does not take its replies gets no more requests read.
local function serve(peer)
    if not peer.greeted then
        greet(peer)
    end
    local stop_at = socket.gettime() + SECONDS_PER_CLIENT
    while peer.greeted and flush(peer) do
        local payload = next_request(peer)
        if not payload then
            return
        end
        start_batch(peer, payload)
        if socket.gettime() > stop_at then
            return
        end
    end
end

local port = math.tointeger(tonumber(os.getenv("BIZHAWK_PORT") or "") or 8766)
local listener
local listen_at = 0
local last_complaint

local function complain(text)
    if text ~= last_complaint then
        print("emufs: " .. text)
    end
    last_complaint = text
end

local function listen()
    local server = assert((socket.tcp4 or socket.tcp)())
    -- On Windows this option would let two programs have the port at once.
    if package.config:sub(1, 1) == "/" then
        server:setoption("reuseaddr", true)
    end
    local ok, why = server:bind("127.0.0.1", port)
    if ok then
        ok, why = server:listen(MAX_CLIENTS)
    end
    if ok then
        server:settimeout(0)
        listener = server
        complain(("listening on 127.0.0.1:%d"):format(port))
    else
        server:close()
        listen_at = socket.gettime() + 1
        complain(("cannot listen on port %d (%s); stop mcp-bizhawk or the other BizHawk, or set " ..
            "BIZHAWK_PORT. Still trying."):format(port, why))
    end
end

local function accept()
    for _ = 1, MAX_CLIENTS do
        local connection = listener:accept()
        if not connection then
            return
        elseif #clients >= MAX_CLIENTS then
            connection:close()
        else
            connection:settimeout(0)
            connection:setoption("tcp-nodelay", true)
            clients[#clients + 1] = {socket = connection, input = "", output = {}, sent = 0,
                pins = {}, greet_by = socket.gettime() + GREETING_SECONDS}
        end
    end
end

-- The main loop -----------------------------------------------------------------------------------

local frame_seen

-- BizHawk resumes the script just before each frame and just after it, and while paused. Pins are
-- applied first for the clients to read, and last for the game to.
local function resume()
    if not listener and socket.gettime() >= listen_at then
        listen()
    end
    if listener then
        accept()
    end
    notice_game()
    if emu.framecount() ~= frame_seen then
        presses = {}
    end
    apply_pins()
    watch_step()
    for _, peer in ipairs(clients) do
        serve(peer)
    end
    watch_step()
    for index = #clients, 1, -1 do
        if not flush(clients[index]) and clients[index].closed then
            table.remove(clients, index)
        end
    end
    apply_pins()
    apply_input()
    frame_seen = emu.framecount()
end

local function drop_all()
    for _, peer in ipairs(clients) do
        drop(peer)
    end
    clients = {}
end

event.onloadstate(function() loads = loads + 1 end)

-- BizHawk restarts scripts when the ROM changes, and leaves the old one's sockets to the collector.
event.onexit(function()
    drop_all()
    if listener then
        listener:close()
    end
    if stepping then
        client.pause()
    end
end)

while true do
    local ok, why = pcall(resume)
    if not ok then
        complain(tostring(why))
        drop_all()
    end
    emu.yield()
end
