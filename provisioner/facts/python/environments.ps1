# Lists the records of the stack's packages in each environment under the given prefixes.
function list_environments([string]$WheelPatterns) {
    foreach ($written in $args) {
        $prefix = [Environment]::ExpandEnvironmentVariables(($written -replace '^~(?=\\)', '%USERPROFILE%'))
        "prefix`t$prefix"
        try { Get-Entries "$prefix\envs" | ForEach-Object { Show-Environment $_ $WheelPatterns } } catch [UnauthorizedAccessException] { }
    }
}

function Show-Environment([string]$Environment, [string]$WheelPatterns) {
    $virtual = Get-VirtualPython $Environment
    if (-not $virtual -and -not [IO.Directory]::Exists("$Environment\conda-meta")) { return }
    "environment`t$Environment"
    if (Test-Exists "$Environment\.provision") { "managed`tyes" }
    if ($virtual) { "venv`t$virtual" }
    foreach ($record in @(Get-Entries "$Environment\conda-meta" '*.json') -match '\\(python|cud\w+)-\d[^\\]*$') {
        "conda`t$(Get-Name $record)"
    }
    foreach ($record in @(Get-Entries "$Environment\Lib\site-packages" '*.dist-info') -match ('\\(' + $WheelPatterns.Replace(' ', '|') + ')[^\\]*$')) {
        "wheel`t$(Get-Name $record)"
    }
}

# Returns the version of Python that a virtual environment was made with.
function Get-VirtualPython([string]$Environment) {
    $settings = "$Environment\pyvenv.cfg"
    if ([IO.File]::Exists($settings) -and [IO.File]::ReadAllText($settings) -match '(?m)^version *= *([\d.]+)') { $Matches[1] }
}
