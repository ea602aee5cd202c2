-- BizHawk's main loop, around one script. Its argument is a file that returns the settings;
-- tests/rig/bizhawk.py writes it.
-- luacheck: std lua54, max line length 100
local settings_path = ...
local settings = dofile(settings_path)
package.path = settings.source .. "/?.lua;" .. package.path

local machine = require("machine")
local make_globals = require("api")
local socket = require("socket")

local FRAME, PAUSED_SLEEP = 1 / 60, 0.015

local host = {version = settings.profile.version, paused = false, config = {SaveSlot = 1},
    pads = {0, 0, 0, 0}, overrides = {}, events = {exit = {}, load = {}}, bios = false,
    tastudio = false}
local states = require("states")(host, settings.profile)
local script, waits_for, serve_outside
local abandoned = {} -- BizHawk does not collect a stopped script's sockets at any known time
local pictures = 0

local function raise(event)
    for _, callback in ipairs(host.events[event]) do
        callback()
    end
end

local function restart_script()
    raise("exit")
    abandoned[#abandoned + 1] = script
    host.events = {exit = {}, load = {}}
    local file <close> = assert(io.open(settings.script))
    local globals = make_globals(host, settings.profile)
    script, waits_for = coroutine.create(assert(load(file:read("a"), "main", "t", globals))), nil
end

local function resume(after_frame)
    if not host.suppressed and coroutine.status(script) == "suspended" and
        (after_frame or waits_for ~= "frame") then
        local ok, result = coroutine.resume(script)
        waits_for = result
        if not ok then
            print("Warning: the script stopped: " .. tostring(result))
        end
    end
end

function host.slot_prefix()
    return settings.states .. "/" .. machine.name
end

function host.slot_path(slot)
    return ("%s.QuickSave%d.State"):format(host.slot_prefix(), slot % 10)
end

-- Modal: no frame runs and no script goes on until a button is clicked. Returns whether it was OK.
function host.dialog(subject)
    print("Warning: a dialog is open: " .. subject)
    host.clicked = nil
    while not host.clicked do
        socket.sleep(PAUSED_SLEEP)
        serve_outside()
    end
    return host.clicked == "OK"
end

function host.screenshot_path()
    pictures = pictures + 1
    return ("%s/%s.%d.png"):format(settings.screenshots, machine.name, pictures)
end

function host.save_state(path)
    if host.tastudio then
        print("Warning: TAStudio took a save")
        return true
    end
    return states.save(path)
end

function host.load_state(path)
    local loaded = host.tastudio or states.load(path)
    if loaded then
        raise("load")
        resume(true) -- BizHawk updates its tools as it does after a frame
    end
    return loaded
end

-- These two are the menu's, which restart the script.

function host.open_rom()
    settings = dofile(settings_path)
    machine.close()
    if settings.game then
        machine.open(settings.game, settings.system)
    end
    restart_script()
end

function host.reboot()
    machine.reboot()
    restart_script()
end

serve_outside = require("outside")(host, settings.port, settings.pad_port)
host.open_rom()

local due = socket.gettime()
while true do
    resume(false)
    local runs = machine.system ~= "NULL" and (not host.paused or host.advance)
    if runs then
        local overrides = host.overrides
        host.overrides, host.advance = {}, false
        machine.run(host.pads, overrides)
        resume(true)
    end
    local now = socket.gettime()
    due = runs and math.max(due + FRAME, now) or now + PAUSED_SLEEP
    socket.sleep(due - now)
    serve_outside()
end
