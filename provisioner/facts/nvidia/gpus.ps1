# Returns the path of nvidia-smi. A 32-bit process reaches System32 as Sysnative, and older drivers use NVSMI.
function Find-NvidiaSmi {
    $folders = "$env:SystemRoot\Sysnative", "$env:SystemRoot\System32", "$env:ProgramW6432\NVIDIA Corporation\NVSMI"
    $folders | ForEach-Object { "$_\nvidia-smi.exe" } | Where-Object { [IO.File]::Exists($_) } | Select-Object -First 1
}

# Prints nvidia-smi's lines, then its exit status. As on Linux, 127 means that it is not installed, and 124 that it hung.
function Invoke-NvidiaSmi([string[]]$Arguments) {
    $program = Find-NvidiaSmi
    if (-not $program) { return "smi_status`t127" }
    Read-Program $program $Arguments -Seconds 60 | ForEach-Object { "smi`t$_" }
    "smi_status`t$($Children.Status)"
}

function gpu_facts {
    # Unlike Win32_VideoController, this also has a GPU with no driver.
    foreach ($device in Get-CimInstance -ClassName Win32_PnPEntity -Filter "DeviceID LIKE 'PCI%VEN_10DE%'") {
        "pnp`t$($device.DeviceID)`t$($device.CompatibleID -join ' ')`t$($device.Service)"
    }
    foreach ($adapter in Get-CimInstance -ClassName Win32_VideoController -Filter "PNPDeviceID LIKE 'PCI%VEN_10DE%'") {
        if ($adapter.InstalledDisplayDrivers -match 'nv') { "registered`t$($adapter.DriverVersion)" }
    }
    # Printed last, so that it wins: an install changes it at once, but the device's version may change only at a reboot.
    $product = 'SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\{B2FE1952-0186-46C3-BAEC-A80AA35AC5B8}_Display.Driver'
    "registered`t$(Get-MachineValue $product 'DisplayVersion')"
    if (Get-MachineValue ($product -replace 'Display', 'HDAudio') 'DisplayVersion') { "has`taudio" }
    if ($null -ne (Get-MachineValue 'SYSTEM\CurrentControlSet\Services\nvlddmkm' 'DCHUVen')) { "has`tdch" }
    foreach ($computer in Get-CimInstance -ClassName Win32_ComputerSystem) { "system_type`t$($computer.PCSystemType)" }
    $fields, $format = 'index,uuid,pci.bus_id,pci.device_id,driver_version,memory.total,name', '--format=csv,noheader,nounits'
    $answer = @(Invoke-NvidiaSmi "--query-gpu=$fields,compute_cap", $format)
    # One field that an old driver does not know fails the whole query.
    if ($answer -match 'compute_cap') { $answer = Invoke-NvidiaSmi "--query-gpu=$fields", $format }
    $answer
}

# Any program with a window is "C+G", and so is a training run that renders. That is an interpreter, or has loaded CUDA.
function Test-GpuJob([string]$Process) {
    if ($Process -match '<type>(M\+)?C</type>') { return $true }
    if ($Process -notmatch '<type>(M\+)?C\+G</type>') { return $false }
    if ($Process -match '[\\>](i?python[\d.]*w?|julia|matlab|rscript)\.exe</process_name>') { return $true }
    if ($Process -notmatch '<pid>(\d+)</pid>') { return $false }
    $running = Get-Process -Id $Matches[1] -ErrorAction SilentlyContinue
    try { [bool](@($running.Modules | ForEach-Object { $_.ModuleName }) -match '^(cudart|cublas|cudnn|nvrtc)') } catch { $false }
}

# On Windows --query-compute-apps also lists every program that draws, Explorer included. Only this form has their types.
function gpu_jobs {
    $answer = @(Invoke-NvidiaSmi '-q', '-x')
    $answer[-1]
    foreach ($gpu in "$answer" -split '<gpu id=' | Select-Object -Skip 1) {
        $jobs = @($gpu -split '<process_info>' | Select-Object -Skip 1 | Where-Object { Test-GpuJob $_ })
        if ($jobs -and $gpu -match '<uuid>([^<]*)</uuid>') { "smi`t$($Matches[1]), a job" }
    }
}
