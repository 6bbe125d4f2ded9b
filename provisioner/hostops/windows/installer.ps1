function Get-InstallersFolder {
    $folder = "$(Get-StateFolder)\installers"
    New-Folder $folder
    $folder
}

function renew_log_folder([string]$Folder) {
    $null = Get-InstallersFolder
    Remove-Leftover $Folder
    New-Folder $Folder
}

# Waits for any running installer, since one can outlive the connection that started it.
function Wait-Installers {
    Wait-Lock "$(Get-InstallersFolder)\lock"
    $Work.Lock.Dispose()
}

# A remote command's children end with it, unless they break away from its job. Returns the new process's id.
function Start-Detached([string]$CommandLine) {
    $kernel32 = Import-Native 'kernel32.dll' @{
        CreateProcessW = @([bool], [IntPtr], [Text.StringBuilder], [IntPtr], [IntPtr], [bool], [int], [IntPtr], [string], [byte[]], [byte[]])
    }
    $startup, $created = [byte[]]::new($(if ([IntPtr]::Size -eq 8) { 104 } else { 68 })), [byte[]]::new(24)
    $startup[0] = $startup.Length
    $breakaway, $noWindow, $none = 0x01000000, 0x08000000, [IntPtr]::Zero
    $line = New-Object Text.StringBuilder $CommandLine
    if ($kernel32::CreateProcessW($none, $line, $none, $none, $false, $breakaway -bor $noWindow, $none, $env:SystemRoot, $startup, $created)) {
        return [BitConverter]::ToInt32($created, 2 * [IntPtr]::Size)
    }
    $result = Invoke-CimMethod -ClassName Win32_Process -MethodName Create -Arguments @{ CommandLine = $CommandLine }
    if ($result.ReturnValue) { throw "Windows would not start a process apart from the connection (error $($result.ReturnValue))" }
    $result.ProcessId
}

# $supervisor is the code of the process that watches it. After the seconds come the statuses that ask for a reboot.
function run_installer([string]$Owner, [string]$Program, [string]$Arguments, [int]$Seconds) {
    Wait-Installers
    if (Test-Administrator) { $null = Backup-Stored 'machine' 'Path' }
    $folder = "$(Get-InstallersFolder)\$([guid]::NewGuid())"
    # The arguments can hold a licence key.
    New-PrivateFolder $folder
    $task = @{ Owner = $Owner; Program = $Program; Arguments = $Arguments; Seconds = $Seconds; RebootStatuses = @($args) }
    $task.GuardsVariables = [bool]$guards_variables
    Export-Clixml -InputObject $task -LiteralPath "$folder\task.xml"
    [IO.File]::WriteAllText("$folder\supervisor.ps1", $supervisor)
    # Not -File, which an execution policy can forbid.
    $start = "`$folder = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('$([Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($folder)))'))" +
        '; . ([scriptblock]::Create([IO.File]::ReadAllText("$folder\supervisor.ps1"))); Invoke-Task $folder'
    $encoded = [Convert]::ToBase64String([Text.Encoding]::Unicode.GetBytes($start))
    $id = Start-Detached "`"$PSHOME\powershell.exe`" -NoProfile -NonInteractive -EncodedCommand $encoded"
    $watcher = Get-Process -Id $id -ErrorAction SilentlyContinue
    if ($watcher) { $watcher.WaitForExit() }
    $outcome = if (Test-Exists "$folder\outcome") { [IO.File]::ReadAllText("$folder\outcome") } else { "error`tits supervisor was ended" }
    Remove-Entry $folder
    $outcome
}
