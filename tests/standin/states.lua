-- BizHawk's state files, and the dialogs that it opens before it loads one.
-- luacheck: std lua54, max line length 100
local core = require("core")
local machine = require("machine")
local zip = require("zip")

local function first_line(text)
    return text and text:match("^[^\r\n]*")
end

return function(host, profile)
    local states = {}
    local release = profile.developer and "GIT master#0123abc" or "Version " .. profile.version

    local function sync_settings()
        return profile.sync and ('{"o":{"$type":"BizHawk.Emulation.Cores.%s+SyncSettings, ' ..
            'BizHawk.Emulation.Cores","EnableBIOS":%s,"RTCOffset":0}}'):format(
            machine.core:match("^[^.]*"), host.bios) or nil
    end

    -- BizHawk packs the core's part with zstd. Here it is plain, for tests to read.
    function states.save(path)
        local members = {
            {"BizState 1.0", "2\n"},
            {"BizVersion.txt", release .. "\n"},
            {"Core.bin", string.pack("<s2I4", machine.core, machine.frame) .. core.save(),
                stored = true},
        }
        if profile.sync then
            members[#members + 1] = {"SyncSettings.json", sync_settings() .. "\n"}
        end
        local file <close> = io.open(path, "wb")
        return file ~= nil and file:write(zip.pack(members)) and file:flush() and true or false
    end

    local function accepted(members)
        if not profile.developer then
            local its = assert(members.BizVersion, "Essential zip section not found: BizVersion")
            if first_line(its) ~= release and not host.dialog("version") then
                return false
            end
        end
        if profile.sync and first_line(members.SyncSettings) ~= sync_settings() then
            host.dialog("sync settings")
            return false
        end
        return true
    end

    -- A movie has the same container, and raises.
    function states.load(path)
        local file <close> = io.open(path, "rb")
        local whole, members = pcall(zip.unpack, file and file:read("a") or "")
        if not whole or not members["BizState 1"] or not accepted(members) then
            return false
        end
        local data = assert(members.Core, "Essential zip section not found: Core")
        local library, frame, at = string.unpack("<s2I4", data)
        if library ~= machine.core or not core.restore(data:sub(at)) then
            return false
        end
        machine.frame = frame
        return true
    end

    return states
end
