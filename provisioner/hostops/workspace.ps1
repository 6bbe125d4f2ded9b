# The directories, permissions, locks and snapshots that changes to a Windows host share.
$Work = @{ Lock = $null; Scratch = $null }
$ForAdministrators = '(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)'

function Write-Mark([string]$Path) {
    New-Folder (Get-Parent $Path)
    [IO.File]::WriteAllText($Path, "format=1`n")
}

function Set-Access([string]$Folder, [string]$Rules) {
    $access = Get-Acl -LiteralPath $Folder
    $access.SetSecurityDescriptorSddlForm("D:P$Rules", 'Access')
    Set-Acl -LiteralPath $Folder -AclObject $access
}

function Test-InHome([string]$Folder) {
    $profiles = 'SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList'
    $homes = @($env:USERPROFILE) + @(Get-MachineSubkeys $profiles | ForEach-Object { Get-MachineValue "$profiles\$_" 'ProfileImagePath' })
    [bool]($homes | Where-Object { $_ -and $Folder.StartsWith("$_\", 'OrdinalIgnoreCase') })
}

# Creates a directory that only administrators can write. By default, any user could plant a file in one on a drive's
# root or in ProgramData, for an administrator to run.
function New-SharedFolder([string]$Folder) {
    if ([IO.Directory]::Exists($Folder)) { return }
    $parent = Get-Parent $Folder
    if (-not $parent) { throw "The host has no drive $Folder" }
    New-SharedFolder $parent
    New-Folder $Folder
    if ((Test-Administrator) -and -not (Test-InHome $Folder)) {
        Set-Access $Folder "$ForAdministrators(A;OICI;0x1200a9;;;BU)"
    }
}

# Creates a directory that only this account and administrators can read. An existing one is left alone, since only an
# administrator could set its permissions again.
function New-PrivateFolder([string]$Folder) {
    if ([IO.Directory]::Exists($Folder)) { return }
    New-Folder $Folder
    Set-Access $Folder "$ForAdministrators(A;OICI;FA;;;$([Security.Principal.WindowsIdentity]::GetCurrent().User.Value))"
}

function Assert-OurOwn([string]$Folder) {
    $owner = (Get-Acl -LiteralPath $Folder).GetOwner([Security.Principal.SecurityIdentifier]).Value
    if ($owner -notin 'S-1-5-32-544', 'S-1-5-18', [Security.Principal.WindowsIdentity]::GetCurrent().User.Value) {
        throw "Another account owns $Folder, and could tamper with what is run from it. Check it, and give it to Administrators."
    }
}

# Returns provision's own directory, for downloads and backups.
function Get-StateFolder {
    if (-not (Test-Administrator)) { New-Folder "$env:LOCALAPPDATA\provision"; return "$env:LOCALAPPDATA\provision" }
    $folder = "$env:ProgramData\provision"
    New-SharedFolder $folder
    Assert-OurOwn $folder
    $folder
}

function Get-Stamp { [DateTime]::UtcNow.ToString('yyyyMMddTHHmmssfffZ', [cultureinfo]::InvariantCulture) }

function New-BackupPath([string]$Name) {
    $folder = "$(Get-StateFolder)\backups"
    New-Folder $folder
    "$folder\$(Get-Stamp)-$Name"
}

# Takes a lock, waiting if necessary. Windows frees it when the process ends, for whatever reason.
function Wait-Lock([string]$Path) {
    $sharingViolation = 32
    for ($tries = 0; ; $tries++) {
        try { $Work.Lock = [IO.File]::Open($Path, 'OpenOrCreate', 'ReadWrite', 'None'); return } catch [IO.IOException] {
            if (($_.Exception.GetBaseException().HResult -band 0xffff) -ne $sharingViolation) { throw }
        }
        if (-not $tries) { 'Waiting for an earlier run to end' }
        Start-Sleep -Milliseconds 500
    }
}

# Removes a directory of hard links. Windows deletes no link to a library that any process has loaded, and conda links
# the same ones into every environment. It does allow a rename, so what cannot be deleted yet is moved to a bin.
function Remove-LinkedFolder([string]$Folder) {
    $bin = "$(Get-Parent $Folder)\.provision-bin"
    Remove-Leftover $bin
    Remove-Leftover $Folder
    if (Test-Exists $Folder) { Move-Entry $Folder "$bin\$([IO.Path]::GetRandomFileName())" }
}

# Takes the lock of a prefix. Once the lock file exists this needs no space, so it also works on a full disk.
function Lock-Prefix([string]$Prefix) {
    if ($Prefix.StartsWith("$env:ProgramData\provision", 'OrdinalIgnoreCase')) { $null = Get-StateFolder }
    try {
        New-SharedFolder $Prefix
        New-Folder "$Prefix\.provision"
        Wait-Lock "$Prefix\.provision\lock"
    } catch [UnauthorizedAccessException] {
        throw "This account cannot write to $Prefix. Log in as an administrator, or choose another prefix."
    }
}

# Takes the lock of the prefix, and sets $Work.Scratch to a private directory that is removed at the end.
function Enter-Work([string]$Prefix) {
    Lock-Prefix $Prefix
    $Exchange.Scratch = $Work.Scratch = "$Prefix\.provision\tmp"
    Remove-LinkedFolder $Work.Scratch
    New-Folder $Work.Scratch
    Update-Variables
    $env:PYTHONNOUSERSITE = $env:PYTHONUNBUFFERED = $env:PROVISION_NO_STARTUP = '1'
    $env:PYTHONIOENCODING = 'utf-8'
    Remove-Item env:PYTHONPATH, env:PYTHONHOME -ErrorAction SilentlyContinue
}

# Writes a file in the scratch directory that other users cannot read, and returns its path.
function Write-Private([string]$Name, [string]$Text, [Text.Encoding]$Encoding = [Text.UTF8Encoding]::new($false)) {
    $folder = "$($Work.Scratch)\private"
    New-PrivateFolder $folder
    [IO.File]::WriteAllText("$folder\$Name", $Text, $Encoding)
    "$folder\$Name"
}

function Get-Prefix([string]$Environment) { Get-Parent (Get-Parent $Environment) }

# Like Enter-Work, for an environment. It is snapshotted, and marked as unfinished until its play has succeeded.
function Enter-EnvironmentWork([string]$Environment) {
    Enter-Work (Get-Prefix $Environment)
    Save-Snapshot $Environment
    Write-Mark "$Environment\.provision\unfinished"
}

function begin_environment_work([string]$Environment) { Enter-EnvironmentWork $Environment }

function Get-Aside([string]$Environment) { "$(Get-Parent $Environment)\.provision\set-aside\$(Get-Name $Environment)" }

# Copies a working environment, to restore it from if the play fails. conda and pip replace files and never write into
# one, so hard links are enough. Python makes them fastest: conda's own, if the environment's is damaged.
function Save-Snapshot([string]$Environment) {
    $aside, $copy = (Get-Aside $Environment), "$($Work.Scratch)\s"
    if ($aside, "$Environment\.provision\unfinished", "$Environment\.provision\verification-failed" | Where-Object { Test-Exists $_ }) { return }
    $code = 'import os, shutil, sys; shutil.copytree(*sys.argv[1:], symlinks=True, copy_function=os.link)'
    $Children.Status = 1
    foreach ($python in "$Environment\python.exe", "$Environment\Scripts\python.exe", "$(Get-Prefix $Environment)\python.exe") {
        if (-not $Children.Status -or -not (Test-Filled $python)) { continue }
        Remove-LinkedFolder $copy
        try { $null = Read-Program $python '-I', '-c', $code, "\\?\$Environment", "\\?\$copy" } catch [ComponentModel.Win32Exception] { }
    }
    if ($Children.Status) { return "No copy of $Environment could be kept to go back to" }
    Write-Mark "$copy\.provision\snapshot"
    Move-Entry $copy $aside
}

function Remove-Snapshot([string]$Environment) {
    if (Test-Exists "$(Get-Aside $Environment)\.provision\snapshot") { Move-Entry (Get-Aside $Environment) "$($Work.Scratch)\s" }
}

function Remove-Claims([string]$Environment, [string[]]$Packages) {
    foreach ($package in $Packages) { Remove-Entry "$Environment\.provision\provided-$($package.Replace('-', '_'))" }
}

function Set-Proxy {
    if ($proxy) { $env:HTTP_PROXY = $env:HTTPS_PROXY = $proxy }
    if ($proxy_exceptions) { $env:NO_PROXY = $proxy_exceptions }
}

# conda and pip bring their own list of authorities, which lacks any that the site has added to Windows' store. That
# store lacks those that Windows has not yet needed. So the two are joined, unless the tool's settings name a bundle.
function Set-Authorities([string[]]$OwnBundles, [bool]$NamesBundle) {
    if ($NamesBundle -and -not $certificates) { return }
    $texts = @(@($env:REQUESTS_CA_BUNDLE) + $OwnBundles | Where-Object { [IO.File]::Exists($_) } | ForEach-Object { [IO.File]::ReadAllText($_) })
    $store = New-Object Security.Cryptography.X509Certificates.X509Store 'Root', 'LocalMachine'
    $store.Open('ReadOnly')
    $texts += foreach ($authority in $store.Certificates) {
        '-----BEGIN CERTIFICATE-----', [Convert]::ToBase64String($authority.RawData, 'InsertLineBreaks'), '-----END CERTIFICATE-----'
    }
    $bundle = Write-Private 'certificates.pem' ((($texts + $certificates) -join "`n").Replace("`r", '') + "`n")
    $env:REQUESTS_CA_BUNDLE = $env:SSL_CERT_FILE = $env:CONDA_SSL_VERIFY = $env:PIP_CERT = $bundle
    if ($certificates) { $env:MAMBA_SSL_VERIFY = $env:GIT_SSL_CAINFO = $bundle }
}

function Test-Setting([string]$Pattern, [string[]]$Files) {
    [bool]($Files | Where-Object { [IO.File]::Exists($_) -and [IO.File]::ReadAllText($_) -match $Pattern })
}

function Save-Upload([string]$Path) {
    New-Folder (Get-Parent $Path)
    $file = [IO.File]::Create($Path)
    try { (Get-Upload).CopyTo($file) } finally { $file.Dispose() }
}
