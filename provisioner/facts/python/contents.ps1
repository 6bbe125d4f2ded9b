# Reads an environment from its own records, without starting conda, pip or Python. Paths are printed with slashes.

function Get-Python([string]$Environment) {
    if ([IO.File]::Exists("$Environment\pyvenv.cfg")) { "$Environment\Scripts\python.exe" } else { "$Environment\python.exe" }
}

# Returns the packages that an interrupted pip left partly installed. They lack INSTALLER, which pip writes last.
function Get-HalfInstalled([string]$Environment) {
    $mark = "$Environment\.provision\pip-running"
    if (-not [IO.File]::Exists($mark)) { return }
    Get-Entries "$Environment\Lib\site-packages" '*.dist-info' | Where-Object {
        -not [IO.File]::Exists("$_\INSTALLER") -and [IO.File]::GetLastWriteTimeUtc($_) -ge [IO.File]::GetLastWriteTimeUtc($mark)
    }
}

function Show-Distribution([string]$Metadata) {
    if (-not [IO.File]::Exists($Metadata)) { return }
    "distribution`t$($Metadata.Replace('\', '/'))"
    $headers = ([IO.File]::ReadAllText($Metadata) -split '\r?\n\r?\n', 2)[0]
    foreach ($header in [regex]::Matches($headers, '(?m)^(Name|Version|Requires-Dist): [^\r\n]*')) { "header`t$header" }
}

function Show-CondaRecords([string]$Environment) {
    foreach ($record in Get-Entries "$Environment\conda-meta" '*.json') { "conda`t$($record.Replace('\', '/'))" }
}

function Show-Wheel([string]$Record) {
    $folder = $Record.Replace('\', '/')
    Show-Distribution "$Record\METADATA"
    if ([IO.File]::Exists("$Record\direct_url.json")) {
        foreach ($line in [IO.File]::ReadAllLines("$Record\direct_url.json")) { "origin`t$folder`t$line" }
    }
}

function environment_contents([string]$Environment) {
    Deny-LaterRecords $Environment 'installed-files', 'locked', 'project-*', 'added-packages', 'verified-*'
    foreach ($mark in Get-Entries "$Environment\.provision") { "mark`t.provision/$(Get-Name $mark)" }
    if (Test-Exists "$(Get-Parent $Environment)\.provision\set-aside\$(Get-Name $Environment)") { "mark`tset-aside/it" }
    $virtual = Get-VirtualPython $Environment
    if (-not $virtual -and -not [IO.Directory]::Exists("$Environment\conda-meta")) {
        if (Test-Exists "$Environment\.provision\unfinished") { return }
        foreach ($entry in @(Get-Entries $Environment) -notlike '*\.provision') { "foreign`t$entry" }
        return
    }
    "exists`t$Environment"
    if ($virtual) { "venv`t$virtual`t$(Test-Filled (Get-Python $Environment))" }
    Show-CondaRecords $Environment
    $site = "$Environment\Lib\site-packages"
    foreach ($record in Get-HalfInstalled $Environment) { "half_installed`t$($record.Replace('\', '/'))" }
    if ((Test-Filled "$site\00-provision.pth") -and (Test-Filled "$site\_provision_startup.py")) {
        if ([IO.File]::ReadAllText("$site\00-provision.pth") -match "'PYTHONNOUSERSITE': '[^']") { "startup`tisolated" } else { "startup`topen" }
    }
    foreach ($record in Get-Entries $site '*.dist-info') { Show-Wheel $record }
    foreach ($record in Get-Entries $site '*.egg') { Show-Distribution "$record\EGG-INFO\PKG-INFO" }
    foreach ($record in Get-Entries $site '*.egg-info') { $record, "$record\PKG-INFO" | ForEach-Object { Show-Distribution $_ } }
    foreach ($link in Get-Entries $site '*.egg-link') {
        # setuptools writes it in the system's code page, or in UTF-8 in recent releases.
        $ansi = [Text.Encoding]::GetEncoding([Globalization.CultureInfo]::CurrentCulture.TextInfo.ANSICodePage)
        $projects = [Text.Encoding]::UTF8, $ansi | ForEach-Object { [IO.File]::ReadAllLines($link, $_) | Select-Object -First 1 }
        foreach ($project in $projects | Select-Object -Unique) {
            foreach ($record in Get-Entries $project '*.egg-info') { Show-Distribution "$record\PKG-INFO" }
        }
    }
    Compare-Files $Environment 'quick'
}
