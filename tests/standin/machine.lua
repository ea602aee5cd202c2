-- The emulated machine as BizHawk would present it: domains, buttons and frames.
-- luacheck: std lua54, max line length 100
local core = require("core")

local SAVE_RAM, SYSTEM_RAM = 0, 2
local RETRO_BUTTONS = {"B", "Y", "Select", "Start", "Up", "Down", "Left", "Right", "A", "X", "L",
    "R", "L2", "R2", "L3", "R3"}
local RETRO_BITS = {}
for index, name in ipairs(RETRO_BUTTONS) do
    RETRO_BITS[name] = 1 << (index - 1)
end

-- A domain is pieces of blocks. Between them it reads zeros and ignores writes, as an open bus.
local Domain = {}
Domain.__index = Domain

local function domain(name, size, pieces)
    return setmetatable({name = name, size = size, pieces = pieces}, Domain)
end

local function piece(start, block, constant)
    return {start = start, size = block:size(), block = block, constant = constant}
end

local function whole(name, block, constant)
    return domain(name, block:size(), {piece(0, block, constant)})
end

local function window(name, bus, start, size)
    local pieces = {}
    for _, part in ipairs(bus.pieces) do
        pieces[#pieces + 1] = piece(part.start - start, part.block, part.constant)
    end
    return domain(name, size, pieces)
end

-- Calls visit(offset in the range, length, piece or nil) for each run of the range.
function Domain:walk(address, length, visit)
    local at, last = address, address + length
    while at < last do
        local stop, found = last, nil
        for _, part in ipairs(at < self.size and self.pieces or {}) do
            if at >= part.start and at < part.start + part.size then
                stop, found = math.min(stop, part.start + part.size, self.size), part
                break
            elseif part.start > at then
                stop = math.min(stop, part.start)
            end
        end
        visit(at - address, stop - at, found)
        at = stop
    end
end

function Domain:read(address, length)
    local out = {}
    self:walk(address, length, function(offset, count, part)
        out[#out + 1] = part and part.block:read(address + offset - part.start, count) or
            ("\0"):rep(count)
    end)
    return table.concat(out)
end

function Domain:write(address, data)
    self:walk(address, #data, function(offset, count, part)
        if part and not part.constant then
            part.block:write(address + offset - part.start, data:sub(offset + 1, offset + count))
        end
    end)
end

local function mapped_bus(size)
    local pieces = {}
    for number = 1, math.maxinteger do
        local block, start, constant = core.descriptor(number)
        if not block then
            break
        end
        pieces[number] = piece(start, block, constant)
    end
    return domain("System Bus", size, pieces)
end

-- For a console that only the test core imitates: its RAM, and a bus that has it at `start`.
local function imitated(ram_name, bus_name, bus_size, start)
    return function()
        local ram = core.memory(SYSTEM_RAM)
        return {whole(ram_name, ram), domain(bus_name, bus_size, {piece(start, ram)})}
    end
end

-- By system id: the buttons, the players (0 for names without one), and the domains, main first.
-- A button is libretro's name for it, followed by "=" and BizHawk's if that is another, with "~"
-- for a space.
local SYSTEMS = {
    GB = {buttons = "Up Down Left Right Start Select B A", players = 0, domains = function(rom)
        local bus = mapped_bus(0x10000)
        return {window("WRAM", bus, 0xC000, 0x2000), whole("ROM", core.block(rom)),
            window("VRAM", bus, 0x8000, 0x2000), window("OAM", bus, 0xFE00, 0xA0),
            window("HRAM", bus, 0xFF80, 0x7F), bus, whole("CartRAM", core.memory(SAVE_RAM))}
    end},
    GBA = {buttons = "Up Down Left Right Start Select B A L R", players = 0, domains = function(rom)
        local bus = mapped_bus(0x10000000)
        return {window("IWRAM", bus, 0x3000000, 0x8000), window("EWRAM", bus, 0x2000000, 0x40000),
            whole("BIOS", core.block(bus:read(0, 0x4000)), true),
            window("PALRAM", bus, 0x5000000, 0x400), window("VRAM", bus, 0x6000000, 0x18000),
            window("OAM", bus, 0x7000000, 0x400), whole("ROM", core.block(rom)),
            domain("Combined WRAM", 0x48000, {piece(0, (core.descriptor(2))),
                piece(0x40000, (core.descriptor(1)))}), bus}
    end},
    NES = {buttons = "Up Down Left Right Start Select B A", players = 2, domains = function(rom)
        local ram, program = core.memory(SYSTEM_RAM), core.block(rom:sub(17, 16 + 0x8000))
        return {whole("RAM", ram),
            domain("System Bus", 0x10000, {piece(0, ram), piece(0x8000, program, true)}),
            whole("PRG ROM", program), whole("WRAM", core.block(("\0"):rep(0x2000))),
            whole("CIRAM (nametables)", core.block(("\0"):rep(0x800)))}
    end},
    SNES = {buttons = "Up Down Left Right Start Select Y B X A L R", players = 2,
        domains = function(rom)
            local ram = core.memory(SYSTEM_RAM)
            return {whole("WRAM", ram), whole("CARTROM", core.block(rom)),
                domain("System Bus", 0x1000000, {piece(0x7E0000, ram)}),
                whole("Waterbox PageData", core.block(("\0"):rep(64)), true)}
        end},
    GBC = {buttons = "Up Down Left Right Start Select B A", players = 0,
        domains = imitated("WRAM", "System Bus", 0x10000, 0xC000)},
    GEN = {buttons = "Up Down Left Right Start Y=A B A=C L=X X=Y R=Z Select=Mode", players = 2,
        domains = imitated("68K RAM", "M68K BUS", 0x1000000, 0xFF0000)},
    SMS = {buttons = "Up Down Left Right B=B1 A=B2", players = 2,
        domains = imitated("Main RAM", "System Bus", 0x10000, 0xC000)},
    PCE = {buttons = "Up Down Left Right Start=Run Select B=B2 A=B1", players = 1,
        domains = imitated("Main Memory", "System Bus", 0x200000, 0x1F0000)},
    PSX = {buttons = "Up Down Left Right Start Select B=X A=○ Y=□ X=△ L=L1 R=R1 L2 R2", players = 2,
        domains = imitated("MainRAM", "System Bus", 0x20000000, 0)},
    Libretro = {buttons = table.concat(RETRO_BUTTONS, " "), prefix = "RetroPad ", players = 4,
        domains = function()
            -- The test core's two blocks as one, so that `ram` is the same on both emulators.
            local system, save = core.memory(SYSTEM_RAM), core.memory(SAVE_RAM)
            return {domain("RAM", system:size() + save:size(),
                {piece(0, system), piece(system:size(), save)}), mapped_bus(1 << 32)}
        end},
}
SYSTEMS.SGB = SYSTEMS.GB
for system, buttons in pairs({
    N64 = "Up=DPad~U Down=DPad~D Left=DPad~L Right=DPad~R Start L2=Z B A L R",
    SAT = "Up Down Left Right Start B=A A=B R=C Y=X X=Y L=Z L2=L R2=R",
    WSWAN = "Up=X1 Right=X2 Down=X3 Left=X4 Start B A",
    VEC = "Up Down Left Right A=Button~1 B=Button~2 X=Button~3 Y=Button~4",
    O2 = "Up Down Left Right B=F",
}) do
    SYSTEMS[system] = {buttons = buttons, players = 1,
        domains = imitated("RAM", "System Bus", 0x100000, 0)}
end

local machine = {system = "NULL", name = "Null", hash = "", frame = 0, domains = {}, buttons = {}}

local function list_domains()
    machine.domains, machine.bus = {}, nil
    for _, found in ipairs(SYSTEMS[machine.system].domains(machine.content)) do
        if found.name:lower():find(" bus$") then
            machine.bus = found
        end
        if found.size > 0 and (found ~= machine.bus or machine.shows_bus) then
            machine.domains[#machine.domains + 1] = found
        end
    end
    machine.current = machine.shows_bus and machine.bus or machine.domains[1]
end

local function list_buttons(system)
    machine.buttons = {Power = {}}
    for player = math.min(system.players, 1), system.players do
        local prefix = (player == 0 and "" or ("P%d "):format(player)) .. (system.prefix or "")
        for retro, own in system.buttons:gmatch("([^ =]+)=?([^ ]*)") do
            machine.buttons[prefix .. (own == "" and retro or own:gsub("~", " "))] =
                {player = math.max(player, 1), bit = RETRO_BITS[retro]}
        end
    end
end

function machine.close()
    if machine.system ~= "NULL" then
        core.unload()
    end
    machine.system, machine.name, machine.hash, machine.frame = "NULL", "Null", "", 0
    machine.domains, machine.buttons, machine.bus, machine.current = {}, {}, nil, nil
end

function machine.open(game, folder)
    local file <close> = assert(io.open(game.rom, "rb"))
    machine.content = file:read("a")
    core.load(game.library, folder, game.rom, machine.content)
    machine.system, machine.hash, machine.shows_bus = game.system, game.hash, game.bus
    machine.core = game.library:match("[^/]*$")
    machine.name = game.rom:match("([^/]*)%.[^.]*$")
    list_domains()
    list_buttons(SYSTEMS[game.system])
end

function machine.reboot()
    core.reset()
    machine.frame = 0
    list_domains()
end

-- `pads` are the human's masks; `overrides` are a script's, by full name.
function machine.run(pads, overrides)
    local masks = {table.unpack(pads)}
    for name, down in pairs(overrides) do
        local button = machine.buttons[name]
        if button and button.bit then
            masks[button.player] = masks[button.player] & ~button.bit | (down and button.bit or 0)
        end
    end
    core.run(table.unpack(masks))
    machine.frame = machine.frame + 1
end

return machine
