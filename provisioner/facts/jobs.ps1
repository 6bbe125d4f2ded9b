function list_jobs([string]$Gpus) {
    if ($Gpus -ne '-' -and @(gpu_jobs) -match ', a job$') { "job`t`t`t`tthe GPU" }
    $processes = @(if ($args) { Get-Process })
    foreach ($folder in $args) {
        foreach ($process in $processes) {
            if ("$($process.Path)".StartsWith("$folder\", 'OrdinalIgnoreCase')) { "job`t$($process.Id)`t`t$($process.Name)`t$folder" }
        }
    }
}
