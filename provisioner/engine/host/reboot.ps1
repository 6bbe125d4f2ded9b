# Windows has no boot id, so one is stored in a volatile registry key, which only a real restart removes.
$BootKey = 'SOFTWARE\provision-boot'
# Windows makes this key at each boot, once it is ready for someone to sign in.
$LogonKey = 'SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon\AutoLogonChecked'

function boot_id { "boot`t$(Get-MachineValue $BootKey 'id')" }

function ensure_boot_id {
    $key = (Open-Hive).CreateSubKey($BootKey, [Microsoft.Win32.RegistryKeyPermissionCheck]::Default, [Microsoft.Win32.RegistryOptions]::Volatile)
    $key.SetValue('id', "$([guid]::NewGuid())")
    boot_id
    if ((Open-Hive).OpenSubKey($LogonKey)) { "awaits`tlogon" }
}

function restart_host {
    $shutdown, $arguments = "$env:SystemRoot\System32\shutdown.exe", ('/r', '/t', '5', '/d', 'p:4:2', '/c', 'provision is finishing an installation')
    $isUnderWay, $isScheduled = 1115, 1190
    Read-Program $shutdown $arguments
    if ($Children.Status -eq $isScheduled) {
        Read-Program $shutdown '/a'
        Read-Program $shutdown $arguments
    }
    if ($Children.Status -and $Children.Status -ne $isUnderWay) { throw "shutdown.exe exited with status $($Children.Status)" }
}

# WinRM and OpenSSH answer while updates are still being applied, which can take another reboot.
function await_services([int]$Seconds, [string]$Awaited) {
    $clock = [Diagnostics.Stopwatch]::StartNew()
    while ($Awaited -eq 'logon' -and -not (Open-Hive).OpenSubKey($LogonKey)) {
        if ($clock.Elapsed.TotalSeconds -gt $Seconds) { return "unready`tWindows has not reached its sign-in screen" }
        Start-Sleep 2
    }
}
